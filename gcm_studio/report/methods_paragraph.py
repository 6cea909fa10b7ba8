"""The methods paragraph: what was done, with the settings that were in force."""

from collections import Counter
from importlib.metadata import version

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.landmarks import LandmarkStatistics
from gcm_studio.project.analysis.summary import Statistics
from gcm_studio.project.review.landmark_corrections import corrections_in_force, overrides
from gcm_studio.report.agreement_tables import with_specimens
from gcm_studio.report.tables import ResultTable
from gcm_studio.text import counted


def methods_paragraph(
    study: Study, found: Statistics, gcm: list[ResultTable], average_precision: list[ResultTable]
) -> str:
    settings = study.settings
    listed = study.for_task("landmarks" if found.landmarks else "boxes")
    marked = sum(bool(study.data(item).annotators) for item in listed.items)
    sentences = [
        f"{counted(len(found.team), 'annotator')} marked {marked:,} of "
        f"{counted(len(listed.items), listed.item_noun)}, "
        f"analysed in GCM Studio {version('gcm-studio')}.",
        f"Blind marking was {'on' if settings.blind else 'off'} when this report was made.",
    ]
    if left_out := sum(not member.counted for member in found.team):
        sentences.append(f"The consensus and agreement leave out {counted(left_out, 'annotator')}.")
    if found.landmarks:
        sentences += _landmarks(study, found.landmarks)
    if gcm:
        sigma = (
            "pooled over specimens" if settings.pooled_sigma else "of each specimen and landmark"
        )
        sentences.append(
            "Correspondences were scored by gcm (Ericsson and Karlsson): the mean distance along "
            "the curve between a landmark carried from one specimen to another and its true place. "
            f"Mahalanobis gcm divides by the SD {sigma}, raised to at least "
            f"{100 * settings.sigma_floor:g}% of the curve's length."
        )
    if found.boxes:
        corrections = sum(len(study.data(item).box_corrections) for item in study.items)
        sentences.append(
            f"Different annotators' boxes were grouped at an IoU of {settings.box_group_iou:g}. A "
            f"group was true if {100 * settings.box_min_share:g}% of the image's annotators drew "
            "it, and two where there were two, with median edges and a vote on the class. "
            f"Reviewers made {counted(corrections, 'correction')} to boxes. Agreement is the F1 of "
            "the largest one-to-one matching within each image and class, on repeat 1 as drawn."
        )
    accepted = [box for item in study.items for box in study.data(item).boxes if box.proposed_by]
    if accepted:
        unmoved = sum(box.origin == "proposal" for box in accepted)
        sentences.append(
            f"Annotators accepted {counted(len(accepted), 'box')} from a detector's pre-labels, "
            f"{unmoved:,} of them unmoved. Those entered no SD and no agreement."
        )
    if average_precision:
        rules = average_precision[0].caption.removesuffix(" Higher is better.")
        sentences.append(f"Detections were scored by mAP: {rules}")
    return " ".join(sentences)


def _landmarks(study: Study, found: LandmarkStatistics) -> list[str]:
    data = [study.data(item) for item in study.items]
    actions = Counter[str](r.action for one in data for r in corrections_in_force(one).values())
    overridden = sum(len(overrides(one)) for one in data)
    sentences = [
        f"Reviewers excluded {counted(actions['exclude'], 'mark')}, swapped {actions['swap']:,} "
        f"and overrode {counted(overridden, 'place')}."
        if actions["exclude"] or actions["swap"] or overridden
        else "No landmark mark was changed in review.",
        "Each annotator's repeats were averaged before annotators were compared, and proposals "
        "accepted unmoved entered no SD. SDs are sample SDs, pooled over specimens by their "
        "degrees of freedom, along the curve or, for free landmarks, radial.",
    ]
    if not found.anova.unsupported:
        sentences.append(
            f"{counted(found.anova.configurations, 'complete configuration')} were superimposed by "
            "generalised Procrustes analysis and projected to the tangent space. The model "
            f"{with_specimens(found.anova.model)} was fitted with all effects random, "
            "by Henderson's method III, "
            "and intraclass correlations are ratios of its variance components (Shrout and "
            "Fleiss, 1979)."
        )
    return sentences
