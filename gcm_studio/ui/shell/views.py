"""The views. Adding one is one module and one line here."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from gcm_studio.model.runs import Correspondence, Detections, LandmarkPredictions, Proposals, Run
from gcm_studio.model.study import Study
from gcm_studio.project.outlines.reviewing import unreviewed
from gcm_studio.project.samples.catalogue import is_proposing_sample
from gcm_studio.project.team.assignments import team_of
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.core.view import View
from gcm_studio.ui.core.workspace import Workspace

TASKS = {"landmarks": "Landmarks", "boxes": "Boxes"}
OUTLINE_TAB = "Outline"
TASK_KEY = "task"  # the preference for what bare images are marked with


@dataclass(frozen=True)
class ViewEntry:
    id: str  # preferences store it, so it never changes
    source: str  # "module:class" within `gcm_studio.ui`, imported on first use
    task: str
    tab: str  # of the views that share a tab, a click on it opens the first
    blind: Literal["open", "for the lead", "closed"] = "for the lead"  # under blind marking
    in_packs: bool = True
    page: str = ""  # its title in the row of pages, which Compare and Analyse have

    @property
    def item_noun(self) -> str:
        return "specimen" if self.task == "landmarks" else "image"

    def is_open(self, workspace: Workspace) -> bool:
        if workspace.in_pack and not self.in_packs:
            return False
        if self.blind == "closed":
            return not workspace.study.settings.blind
        return self.blind == "open" or not workspace.blinded

    def load(self) -> type[View]:
        view: type[View] = resolve_name(f"gcm_studio.ui.{self.source}")
        return view


def _analyse_page(view: str, source: str, title: str, task: str = "landmarks") -> ViewEntry:
    return ViewEntry(view, source, task, "Analyse", in_packs=False, page=title)


VIEWS = (
    ViewEntry(
        "outline", "outlines.outline_view:OutlineView", "landmarks", OUTLINE_TAB, in_packs=False
    ),
    ViewEntry(
        "outline_sheet",
        "outlines.contact_sheet_view:ContactSheetView",
        "landmarks",
        OUTLINE_TAB,
        in_packs=False,
    ),
    ViewEntry("mark_landmarks", "traces.mark_view:MarkWithCurves", "landmarks", "Mark", "open"),
    ViewEntry(
        "edit_protocol",
        "traces.protocol_view:EditWithCurves",
        "landmarks",
        "Mark",
        "open",
        in_packs=False,
    ),
    ViewEntry("propose", "proposals.propose_view:ProposeView", "landmarks", "Propose", "closed"),
    ViewEntry(
        "propose_outlines",
        "proposals.outlines.outlines_view:ProposeOutlines",
        "landmarks",
        "Propose",
        "closed",
        in_packs=False,
    ),
    ViewEntry(
        "review_landmarks", "review.landmarks.review_view:ReviewLandmarks", "landmarks", "Review"
    ),
    ViewEntry(
        "compare",
        "compare.correspondences.compare_view:CompareCorrespondences",
        "landmarks",
        "Compare",
        page="Correspondences",
    ),
    ViewEntry(
        "compare_predictions",
        "compare.predictions.compare_view:ComparePredictions",
        "landmarks",
        "Compare",
        in_packs=False,
        page="Landmark predictions",
    ),
    ViewEntry("mark_boxes", "boxes.mark_view:MarkBoxes", "boxes", "Mark", "open"),
    ViewEntry(
        "propose_boxes",
        "proposals.boxes.boxes_view:ProposeBoxes",
        "boxes",
        "Propose",
        "closed",
        in_packs=False,
    ),
    ViewEntry("review_boxes", "review.boxes.review_view:ReviewBoxes", "boxes", "Review"),
    ViewEntry(
        "evaluate",
        "compare.detections.compare_view:CompareDetections",
        "boxes",
        "Compare",
        in_packs=False,
    ),
    ViewEntry(
        "compare_runs",
        "compare.detections.side_by_side.view:CompareRuns",
        "boxes",
        "Compare",
        in_packs=False,
    ),
    _analyse_page("shape_space", "shape_space.shape_space_view:ShapeSpaceView", "Shape space"),
    _analyse_page(
        "measurements", "measurements.measurements_view:MeasurementsView", "Measurements"
    ),
    _analyse_page("statistics", "analysis.landmarks_view:AnalyseLandmarks", "Observer error"),
    _analyse_page("report", "analysis.report_view:ReportView", "Report"),
    _analyse_page("box_counts", "browsing.counts_view:CountsView", "Counts", "boxes"),
    _analyse_page("box_crops", "browsing.crops_view:CropsView", "Crops", "boxes"),
    _analyse_page("box_statistics", "analysis.boxes_view:AnalyseBoxes", "Agreement", "boxes"),
    _analyse_page("box_report", "analysis.report_view:ReportView", "Report", "boxes"),
    ViewEntry("team", "team.team_view:TeamView", "landmarks", "Team", "open", in_packs=False),
    ViewEntry("team_boxes", "team.team_view:BoxTeamView", "boxes", "Team", "open", in_packs=False),
    ViewEntry("scale", "images.scale_view:ScaleView", "landmarks", OUTLINE_TAB, in_packs=False),
)


@dataclass(frozen=True)
class RunView:
    """Where the window shows one kind of run. The view's task is the run's."""

    run_type: type[Run]
    view: str
    opens_first: bool = False  # a study with such a run, and at most one annotator, opens there


RUN_VIEWS = [
    RunView(Correspondence, "compare"),
    RunView(Detections, "evaluate", opens_first=True),
    RunView(Proposals, "propose"),
    RunView(LandmarkPredictions, "compare_predictions", opens_first=True),
]


def run_views(study: Study, task: str) -> list[RunView]:
    """Those of a task whose kind of run the study has."""
    views = {entry.id for entry in VIEWS if entry.task == task}
    return [each for each in RUN_VIEWS if each.view in views and study.runs(each.run_type)]


def has_box_data(study: Study) -> bool:
    return bool(study.classes or run_views(study, "boxes"))


def view_entry(view: str) -> ViewEntry | None:
    return next((entry for entry in VIEWS if entry.id == view), None)


def tabs_of(task: str, workspace: Workspace | None = None) -> dict[str, str]:
    """The id of the view that each tab opens, by the tab's title; given a user, of their tabs."""
    tabs: dict[str, str] = {}
    for entry in VIEWS:
        if entry.task == task and (workspace is None or entry.is_open(workspace)):
            tabs.setdefault(entry.tab, entry.id)
    return tabs


def tab_view(first: str, workspace: Workspace) -> str:
    """The view that a tab opens: its first, unless the project has more to show in another."""
    study = workspace.study
    without_correspondences = first == "compare" and not study.runs(Correspondence)
    suits_predictions = study.runs(LandmarkPredictions) or not study.curve_names
    if without_correspondences and suits_predictions and not workspace.in_pack:
        return "compare_predictions"
    if first == "propose" and not study.landmarks and unreviewed(study):
        return "propose_outlines"
    return first


def has_only_images(study: Study) -> bool:
    if study.item_noun == "specimen" or has_box_data(study):
        return False
    return any(item.image for item in study.items.values())


def lacks_curves(workspace: Workspace) -> bool:
    """Whether there are only images so far, and this user may outline them."""
    return has_only_images(workspace.study) and OUTLINE_TAB in tabs_of("landmarks", workspace)


def first_view(task: str, workspace: Workspace) -> str:
    """Where a task opens.

    Marks with nothing under them can only be reviewed. A model's output, with one set of labels
    or none, is there to be audited.
    """
    study, tabs = workspace.study, tabs_of(task, workspace)
    for each in run_views(study, task):
        entry = view_entry(each.view)
        if each.opens_first and entry and entry.is_open(workspace) and len(team_of(study)) <= 1:
            return each.view
    if task == "landmarks":
        if "Propose" in tabs and is_proposing_sample(workspace.project.folder):
            return tabs["Propose"]
        can_be_marked = study.curve_names or any(item.image for item in study.items.values())
        if study.annotators and not can_be_marked and "Review" in tabs:
            return tabs["Review"]
    return tabs["Mark"]


def last_task(preferences: Preferences) -> str:
    """What bare images are marked with: the task that was last chosen for such images."""
    chosen = preferences.text(TASK_KEY)
    return chosen if chosen in TASKS else "landmarks"


def first_task(workspace: Workspace) -> str:
    """The task that a project opens in."""
    if has_only_images(workspace.study) and not workspace.in_pack:
        return last_task(workspace.preferences)
    return tasks_of(workspace.study, in_pack=workspace.in_pack)[0]


def tasks_of(study: Study, *, in_pack: bool = False) -> list[str]:
    """The kinds of marking that make sense in a study, the likeliest first."""
    has_entries = bool(study.landmarks or study.protocol_curves)
    if in_pack and study.regions and not study.for_task("boxes").items:
        return ["landmarks"]
    if in_pack and has_entries != bool(study.classes):
        return ["landmarks" if has_entries else "boxes"]
    has_images = any(item.image for item in study.items.values())
    has_boxes = has_box_data(study)
    if study.item_noun == "specimen":
        return ["landmarks", "boxes"] if has_images or has_boxes else ["landmarks"]
    return ["boxes", "landmarks"] if has_images or not has_boxes else ["boxes"]
