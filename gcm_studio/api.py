"""The Python API: what the commands do, on the same code."""

import operator
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from gcm_studio.correspondence.method import Options
from gcm_studio.correspondence.proposals.curve_model import DEFAULT_PROPOSAL_METHOD
from gcm_studio.correspondence.registry import DEFAULT_METHOD, method_named
from gcm_studio.errors import StudioError
from gcm_studio.formats.tables.roles import ColumnRole
from gcm_studio.model.study import Study, TaskName
from gcm_studio.project import propagating
from gcm_studio.project.analysis.summary import plain_statistics
from gcm_studio.project.arrays.arguments import checked
from gcm_studio.project.arrays.exporting import arrays_of
from gcm_studio.project.arrays.importing import GivenArrays, import_arrays
from gcm_studio.project.boxes.pre_labels import source_named
from gcm_studio.project.comparing.summary import plain_comparison, runs_side_by_side
from gcm_studio.project.correspondences.corresponding import (
    Request,
    check_run_name,
    correspond,
    remarks_on,
    unused_options,
)
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.correspondences.user_method import OwnFunction, own_method
from gcm_studio.project.detections.class_mapping import class_names_of, map_by_name, typed_classes
from gcm_studio.project.detections.error_analysis.summary import summarise_audit
from gcm_studio.project.detections.map_summary import (
    plain_map,
    run_named,
    summarise_by,
    summarise_map,
)
from gcm_studio.project.exporting import ExportOptions, export
from gcm_studio.project.exporting.contents import landmark_names
from gcm_studio.project.exporting.data_sets.splits import DEFAULT_SHARES, make_split, split_counts
from gcm_studio.project.gcm.summary import gcm_summary, with_sigma
from gcm_studio.project.importing import ImportOptions, import_into
from gcm_studio.project.items.subsets import (
    Where,
    as_chosen,
    lost_results,
    subset_where,
    written_conditions,
)
from gcm_studio.project.measurements.definitions import define_by_names
from gcm_studio.project.models.detecting import LEAST_SCORE
from gcm_studio.project.models.detector_runs import DetectorRequest, detect_into
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.orientation.side_requests import SideRequest, describe_sides
from gcm_studio.project.predictions.summary import export_sigmas, summarise_predictions
from gcm_studio.project.proposals import propagation, saved_seeds
from gcm_studio.project.proposals.seed_choice import items_named, with_seeds
from gcm_studio.project.shape_space.space import ShapeOptions, shape_space
from gcm_studio.project.shape_space.summary import plain_shape_space
from gcm_studio.project.specimens.from_boxes import BoxChoice, classes_named, plan_specimens
from gcm_studio.project.study_summary import count_contents
from gcm_studio.project.team.packs.making import chosen_annotators, make_packs

StrPath = str | os.PathLike[str]


class Project:
    """A project's folder. Each call reads it afresh, so there is nothing to save or close.

    Calls raise `StudioError` for what cannot be done, and then change nothing.

    Args:
        folder: The project's folder. Only an import makes it if it is absent.
    """

    @checked
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)

    def __repr__(self) -> str:
        return f"Project({str(self.folder)!r})"

    @checked
    def import_files(
        self,
        *paths: StrPath,
        closed: bool | None = None,
        annotator: str | None = None,
        format: str | None = None,
        run: str | None = None,
        size: tuple[int, int] | None = None,
        annotator_from: str | None = None,
        points_are: str | None = None,
        y_up: bool | None = None,
        scale_unit: str | None = None,
        same_specimens: bool | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        dimensions: int | None = None,
        marks_are: str | None = None,
        where: Where = None,
        name_fields: str | None = None,
        folder_fields: str | None = None,
        by_order: bool = False,
    ) -> list[str]:
        """Import files or folders, making the project if need be. Returns a summary in lines.

        Args:
            *paths: The files or folders to read.
            closed: Whether curves are closed, where their file does not say.
            annotator: Who made the marks that name nobody. Default: "imported".
            format: The format of an ambiguous file, such as "text-xyxy" or "text-xywh".
            run: The name of a correspondence or of detections. Default: their file's. Where no
                file holds those, it says that the landmarks are predictions, and names their run.
            size: Width and height in pixels of images whose files are not there.
            annotator_from: What names each file's annotator: "file", "ending" or "folder".
                The ending of wings_AB.tps is AB.
            points_are: What bare x y points are: "landmarks" or "curves".
            y_up: Whether y points up in a landmark or outline file. Default: as in its format.
            scale_unit: The unit of TPS's SCALE: "mm" (default), "cm", "m", "um", "nm" or "in".
            same_specimens: Whether specimens named only 0, 1, 2... are those that have the same
                numbers already. If False they are new. Default: an error if they differ.
            columns: The header of each role, for tables whose headers do not show it, as in
                {"item": "leaf", "x": "#2", "ignore": ["a", "b"]}. "#2" is the second column.
            dimensions: 2, to say that numbered coordinates such as RawCoord1 are not 3D.
            marks_are: What a file that looks like predictions holds: "predictions" or "truth".
            where: The items that a run may join, such as {"split": "val"}.
            name_fields: A pattern that gives fields from names, such as "{species}_{site}_{n}".
            folder_fields: The fields that each file's folders give, such as "species/site".
            by_order: Whether predicted landmarks join the protocol's by order, and not by name.
        """
        options = ImportOptions(
            closed=closed,
            annotator=annotator,
            format=format,
            run=run,
            size=size,
            annotator_from=annotator_from,
            points=points_are,
            y_up=y_up,
            scale_unit=scale_unit,
            same_specimens=same_specimens,
            where=written_conditions(where),
            name_fields=name_fields,
            folder_fields=folder_fields,
            columns=tuple(
                ColumnRole.named(role, header)
                for role, given in (columns or {}).items()
                for header in ([given] if isinstance(given, str) else given)
            ),
            dimensions=dimensions,
            marks_are=marks_are,
            by_order=by_order,
        )
        plan = import_into(self.folder, [Path(path) for path in paths], options)
        _warn(plan.warnings)
        return list(plan.summary)

    @checked
    def export(
        self,
        out: StrPath,
        what: str | None = None,
        *,
        run: str | None = None,
        format: str | None = None,
        kind: str | None = None,
        curve: str | None = None,
        points: int = Options.points,
        y_up: bool | None = None,
        reflect: bool = False,
        with_curves: bool = True,
        where: Where = None,
        disputed: str | None = None,
        images: str | None = None,
        whole_pixels: bool = False,
        annotator: str | None = None,
        units: str | None = None,
        classifiers: bool = False,
        sliding: str = "none",
        missing: str = "omit",
    ) -> None:
        """Write part of the project, as `gcm-studio export` does.

        Args:
            out: The file to write, or a folder for formats with one file for each image.
            what: "curves", "marks", "consensus", "proposals", "semilandmarks", "procrustes",
                "measurements", "items" or "run". Default: "consensus", or "run" if one is named.
            run: The run to write, if there are several.
            format: "csv", "tps", "morphoj", "nts", "mat", "coco", "coco-splits", "voc", "yolo",
                "cvat", "text-xyxy", "text-xywh" or "h5"; for keypoints, "coco-keypoints",
                "coco-keypoints-splits", "yolo-pose", "deeplabcut", "deeplabcut-project", "sleap",
                "dlib" or "mlmorph". Default: by the suffix of `out`.
            kind: "landmarks" or "boxes", if the project has both.
            curve: The curve of the arclength run, if specimens have several.
            points: The number of points on each curve, for semilandmarks. 0 gives each its own
                number, which a curve of the protocol always has.
            y_up: Whether y points up in an export of landmarks or curves. Default: it does in
                TPS, and otherwise runs as on most specimens.
            reflect: Whether to reflect mirror images. Otherwise a warning names them.
            with_curves: Whether a TPS file of landmarks, or "procrustes", holds the curves too.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
            disputed: What becomes of boxes that too few annotators drew: "keep", "omit-images"
                or "omit-boxes". Default: "omit-boxes", with a warning.
            images: "copy" or "link", to put the images into an export to train on.
            whole_pixels: Whether to round the corners of boxes in VOC files.
            annotator: Whose marks alone to export. Default: everyone's.
            units: "mm" or "px". Default: "px" for points, and "mm" for scaled measurements.
            classifiers: Whether to write the fields for MorphoJ too, beside the landmarks.
            sliding: For "procrustes", what semilandmarks slide by, as in `shape_space`.
            missing: For "procrustes", "omit" or "estimate", as in `shape_space`.
        """
        study, points = self._read(where), _whole(points, "points")
        _warn(
            export(
                study,
                Path(out),
                what,
                run,
                format,
                kind=kind,
                curve=curve,
                points=points,
                disputed=disputed,
                images=images,
                y_up=y_up,
                reflect=reflect,
                whole_pixels=whole_pixels,
                with_curves=with_curves,
                annotator=annotator,
                units=units,
                classifiers=classifiers,
                sliding=sliding,
                missing=missing,
            )
        )

    @checked
    def arrays(
        self,
        what: str = "landmarks",
        *,
        annotator: str | None = None,
        units: str | None = None,
        run: str | None = None,
        curve: str | None = None,
        y_up: bool | None = None,
        reflect: bool = False,
        where: Where = None,
    ) -> dict[str, Any]:
        """What `export` would write, as numpy arrays with their names. NaN is absent or undefined.

        "specimens" names the rows, and "names" the columns of "landmarks" (specimens, points, 2)
        or "measurements", and of "sd". docs/python.md lists every key.

        Args:
            what: "landmarks", "semilandmarks", "procrustes", "curves", "correspondence" or
                "measurements".
            annotator: Whose marks alone count. Default: the consensus.
            units: "mm" or "px". Default: "px" for points, and "mm" for scaled measurements.
            run: The name of the correspondence, if there are several.
            curve: The name of the curve, if specimens have several.
            y_up: Whether y points up. Default: as on most specimens.
            reflect: Whether to reflect mirror images. Otherwise a warning names them.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        options = ExportOptions(
            run=run, curve=curve, y_up=y_up, reflect=reflect, annotator=annotator, units=units
        )
        arrays, remarks = arrays_of(self._read(where, "landmarks"), what, options)
        _warn(remarks)
        return arrays

    @checked
    def import_arrays(
        self,
        specimens: Iterable[str],
        *,
        landmarks: ArrayLike | None = None,
        names: Iterable[str] | None = None,
        curves: Iterable[ArrayLike | None] | None = None,
        curve: str | None = None,
        closed: bool | Iterable[bool] | None = None,
        correspondence: ArrayLike | None = None,
        run: str | None = None,
        scales: ArrayLike | None = None,
        fields: Mapping[str, Iterable[object]] | None = None,
        annotator: str | None = None,
        y_up: bool | None = None,
    ) -> list[str]:
        """Import arrays as `import_files` imports files. Returns a summary in lines.

        Args:
            specimens: A name for each row. One that the project has means that specimen.
            landmarks: (specimens, points, 2), with NaN for an absent one.
            names: The landmarks' names. Default: those of the protocol, in its order, or numbers.
            curves: For each specimen, (vertices, 2) or None.
            curve: The name of those curves, or of the correspondence's. Default: "outline".
            closed: Whether the curves are closed: for all, or for each.
            correspondence: Points (specimens, points, 2), or positions (specimens, points).
            run: The name of the correspondence.
            scales: Millimetres a pixel, for all or for each. NaN is unknown.
            fields: For each field, a value for each specimen, such as a sex or a weight.
            annotator: Who placed the landmarks. Default: "imported".
            y_up: Whether y points up. Default: as on its specimen, and downward on a new one.
        """
        given = GivenArrays(
            specimens=specimens,
            landmarks=landmarks,
            names=names,
            curves=curves,
            curve=curve,
            closed=closed,
            correspondence=correspondence,
            scales=scales,
            fields=fields,
            y_up=y_up,
        )
        plan = import_arrays(self.folder, given, ImportOptions(annotator=annotator, run=run))
        _warn(plan.warnings)
        return list(plan.summary)

    @checked
    def define_measurement(self, name: str, type: str, of: str | Sequence[str]) -> None:
        """Add a measurement to the protocol, or replace the one of that name.

        Args:
            name: Its name, in tables and exports.
            type: "distance", "angle", "ratio", "length" (of a curve) or "area".
            of: The names of its landmarks, with an angle's vertex second; of its curve; or of a
                ratio's two measurements, of which one may be "centroid size".
        """
        with OpenProject.open(self.folder) as project:
            change = define_by_names(project.study, str(name), type, _names(of))
            project.add_import(change.put)
            _warn(project.warnings)

    @checked
    def sides(
        self,
        *,
        left: str | Sequence[str] = (),
        right: str | Sequence[str] = (),
        field: str | None = None,
        mirror_images: str | None = None,
        all: str | None = None,
        reflect: str | None = None,
        where: Where = None,
    ) -> dict[str, Any]:
        """Set specimens' sides, if any are given. Returns what `gcm-studio sides --json` prints.

        Args:
            left: The specimens that are left sides or, with `field`, its values that mean left.
            right: Likewise, for right sides.
            field: A field to take the sides from. Values such as "L" and "right" are understood.
            mirror_images: The side of the mirror images that are found. The rest get the other.
            all: "left", "right" or "none", for every specimen that is given no other side.
            reflect: The side that is reflected for analysis. At first it is "right".
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        request = SideRequest(_names(left), _names(right), field, mirror_images, all, reflect)
        with OpenProject.open(self.folder) as project:
            change, remarks = request.change(subset_where(project.study, where, "landmarks"))
            if change.put or change.delete:
                project.apply(change)
            _warn([*project.warnings, *remarks])
            return describe_sides(subset_where(project.study, where, "landmarks"))[0]

    @checked
    def specimens(
        self, classes: str | Sequence[str] = (), *, where: Where = None
    ) -> dict[str, int]:
        """Make a specimen of each true box, and bring specimens up to date with their boxes.

        Returns how many were `made`, `restored`, `updated`, `removed` and `unchanged`, and how
        many are `kept` for their marks though their boxes are gone.

        Args:
            classes: Only the boxes of these classes become specimens. Default: all.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        with OpenProject.open(self.folder) as project:
            images = subset_where(project.study, where, "boxes").items
            labels = classes_named(project.study, _names(classes))
            plan = plan_specimens(project.study, BoxChoice(images, labels))
            project.apply(plan.change)
            _warn([*project.warnings, *plan.warnings])
        return plan.counts

    def split(
        self, shares: str = DEFAULT_SHARES, *, seed: int = 0, reassign: bool = False
    ) -> dict[str, int]:
        """Make a split, and store it as the field `split`. Returns the size of each split.

        Identical images stay in one split.

        Args:
            shares: Of train, val and test, as "80/10/10"; or by name, as "train=70,holdout=30".
            seed: The same seed gives the same split.
            reassign: Whether to assign the items that have a split already, too.
        """
        with OpenProject.open(self.folder) as project:
            made = make_split(project.study, shares, _whole(seed, "the seed"), reassign=reassign)
            project.add_import(made.change.put)
            _warn([*project.warnings, *made.warnings])
            return split_counts(project.study)

    @checked
    def pack(
        self,
        folder: StrPath,
        annotators: Sequence[str] | None = None,
        *,
        pre_labels: str | None = None,
        confidence: float | None = None,
        guide_from_marks: bool = False,
        where: Where = None,
    ) -> list[Path]:
        """Write a pack for each annotator, as `gcm-studio pack` does. Returns the files.

        Args:
            folder: Where to write the packs.
            annotators: Who they are for. Default: everyone.
            pre_labels: The name of a run of detections, to propose as boxes to accept.
            confidence: The least score of a pre-label. Default: the run's own, or 0.5.
            guide_from_marks: Whether one specimen's marks are the guide, if none is chosen.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        names = [annotators] if isinstance(annotators, str) else annotators
        with OpenProject.open(self.folder) as project:
            study = subset_where(project.study, where)
            made = make_packs(
                project.store,
                study,
                chosen_annotators(study, project.study, names),
                Path(folder),
                guide_from_marks=guide_from_marks,
                pre_labels=source_named(study, pre_labels, confidence),
            )
            _warn([*project.warnings, *made.warnings])
        return made.files

    @checked
    def info(
        self,
        *,
        where: Where = None,
    ) -> dict[str, int]:
        """What `gcm-studio info --json` prints.

        Args:
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        return count_contents(self._read(where))

    @checked
    def correspond(
        self,
        method: str | OwnFunction = DEFAULT_METHOD,
        *,
        run: str | None = None,
        curve: str | None = None,
        points: int = Options.points,
        nodes: int = Options.nodes,
        iterations: int = Options.iterations,
        annotator: str | None = None,
        start_from: str | None = None,
        where: Where = None,
    ) -> str:
        """Run a correspondence method, and store its result as a run. Returns the run's name.

        Args:
            method: A name that `gcm-studio correspond --help` lists, or your own
                `function(curves, closed, start)`. What it raises is passed on as it is.
            run: The run's name; a run of that name is replaced. Default: the method's name.
            curve: The name of the curve to use. Default: the only marked one.
            points: The number of corresponding points on each curve.
            nodes: The number of control nodes, for the paper's methods.
            iterations: The largest number of iterations.
            annotator: Whose marks the method "handmade" follows. Default: the ground truth.
            start_from: The name of a stored run for the method to refine.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        chosen = own_method(method) if callable(method) else method_named(method)
        name = (run or "").strip() or getattr(method, "__name__", chosen.name).strip("<>")
        check_run_name(name)
        options = Options(
            _whole(points, "points"), _whole(nodes, "nodes"), _whole(iterations, "iterations")
        )
        request = Request(chosen, name, curve, options, annotator, start_from)
        with OpenProject.open(self.folder) as project:
            study = subset_where(project.study, where, "landmarks")
            made = correspond(study, request)
            _warn(lost_results(project.study, study, made))
            _warn([*project.warnings, *unused_options(request), *remarks_on(study, made)])
            project.add_run(made)
        return made.name

    @checked
    def propagate(
        self,
        seeds: Iterable[str] | None = None,
        *,
        method: str = DEFAULT_PROPOSAL_METHOD,
        where: Where = None,
        from_protocol: StrPath | None = None,
        what: str = "landmarks",
        run: str | None = None,
        models: bool = True,
    ) -> dict[str, float | None]:
        """Propose the landmarks, outlines or boxes that are not marked yet, and store them.

        Free landmarks are proposed from the images, and the others along their curves. Returns
        each landmark's leave-one-out error, as a fraction of the curve's length or, where there is
        no curve, of the span. It is None where it is unknown. A warning names flagged images.

        Args:
            seeds: The names of the specimens to learn from. Default: the marked ones.
            method: "learned" or "paper".
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
            from_protocol: A file from `save_protocol`, whose seeds are learnt from too. Its
                landmarks are added to the project, which then needs no marks.
            what: "landmarks", "outlines" or "boxes". Outlines become unreviewed curves, and the
                result gives their leave-one-out 1 - IoU. Boxes become a run of detections.
            run: The name of the run of boxes, or of the outlines' curves.
            models: Use the pretrained models for outlines and boxes, if the extra is installed.
                They are downloaded on first use.
        """
        if isinstance(seeds, str):
            raise StudioError("The seeds are a list of the specimens' names, not one string.")
        for_landmarks = method != DEFAULT_PROPOSAL_METHOD or from_protocol is not None
        propagating.check_options(what, run, for_landmarks=for_landmarks)
        with OpenProject.open(self.folder) as project:
            if what != propagating.LANDMARKS:
                ids = None if seeds is None else items_named(project.study, list(seeds))
                subset = subset_where(project.study, where)
                request = propagating.PropagateRequest(subset, ids, run, models)
                made = propagating.propagate_into(project, what, request)
                _warn([*project.warnings, *made.warnings])
                return made.errors or {}
            file = None if from_protocol is None else Path(from_protocol)
            reuse = saved_seeds.seeds_for(project.study, file, seeds is None)
            study = reuse.study
            chosen = None if seeds is None else items_named(study, list(seeds))
            study = with_seeds(study, subset_where(study, where), chosen)
            proposal_set, runs = propagation.propagate(study, chosen, method, saved=reuse.saved)
            _warn([*project.warnings, *propagation.remarks_on(study, proposal_set)])
            _warn(lost_results(project.study, study, proposal_set.run))
            project.add_import(reuse.records, runs)
        errors = zip(
            landmark_names(study).values(), proposal_set.run.expected.tolist(), strict=True
        )
        return {name: error if error >= 0 else None for name, error in errors}

    @checked
    def detect(
        self,
        model: StrPath,
        *,
        classes: Mapping[str, str] | None = None,
        least_score: float = LEAST_SCORE,
        run: str | None = None,
        where: Where = None,
    ) -> str:
        """Run a pretrained detector, and store its boxes as a run. Returns the run's name.

        It needs the `models` extra, and downloads the detector on first use.

        Args:
            model: A name on Hugging Face, such as "facebook/detr-resnet-50", or a folder.
            classes: The project's name for classes of the detector, as in {"bird": "gull"}. They
                are added if need be. Classes of the same name need no entry.
            least_score: Detections with lower scores are left out.
            run: The run's name; a run of that name is replaced. Default: the model's name.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        if not isinstance(classes, Mapping | None):
            raise StudioError('The classes are a mapping of names, such as {"bird": "gull"}.')
        source = model if isinstance(model, str) else Path(model)
        with OpenProject.open(self.folder) as project:
            subset = subset_where(project.study, where, "boxes")
            request = DetectorRequest(subset, source, classes or {}, least_score, run)
            made, remarks = detect_into(project, request)
            _warn([*project.warnings, *remarks])
        return made.name

    @checked
    def map_classes(
        self, classes: Mapping[str, str | None] | None = None, *, run: str | None = None
    ) -> dict[str, str | None]:
        """Map a run's classes to the project's, for scores and pre-labels.

        Returns the project's name for each class of the run, or None if it does not count.

        Args:
            classes: As in {"bird": "gull", "kite": None}. A class that the project lacks is added,
                and None leaves one out. Those that are not named stay as they were mapped.
            run: The run's name, if there are several.
        """
        if not isinstance(classes, Mapping | None):
            raise StudioError('The classes are a mapping of names, such as {"bird": "gull"}.')
        with OpenProject.open(self.folder) as project:
            found = run_named(project.study, run)
            if named := typed_classes(found.name, found.labels, classes or {}):
                project.add_import(map_by_name(project.study, found, named).put)
            _warn(project.warnings)
        return class_names_of(project.study, found)

    @checked
    def leave_one_out(self) -> dict[str, dict[str, float | None]]:
        """Each landmark's leave-one-out error in the stored proposals. An unknown figure is None.

        "fraction" is what `propagate` returned. Proposals from images have "px" too, and "mm" if
        the seeds have a scale.
        """
        study = self._read()
        if (run := propagation.stored_proposals(study)) is None:
            raise StudioError("There are no proposals. Mark a few specimens, and propose.")
        units = {"fraction": run.expected, "px": run.expected_px, "mm": run.expected_mm}
        known = {
            (unit, landmark): error
            for unit, errors in units.items()
            for landmark, error in zip(run.landmarks, errors.tolist(), strict=False)
            if error >= 0
        }
        names = landmark_names(study).items()
        return {name: {unit: known.get((unit, id)) for unit in units} for id, name in names}

    @checked
    def save_protocol(self, out: StrPath) -> int:
        """Save the protocol with its seeds' images, for `propagate` in another project.

        Returns the number of seeds: the marked specimens, up to 30.

        Args:
            out: The file to write, which ends in ".gcmprotocol" for the window to offer it.
        """
        count, notes = saved_seeds.save_keeping_copy(self._read(), Path(out))
        _warn(notes)
        return count

    @checked
    def gcm(
        self,
        run: str = ARCLENGTH,
        *,
        curve: str | None = None,
        sigma_floor: float | None = None,
        pooled_sigma: bool | None = None,
        where: Where = None,
    ) -> dict[str, Any]:
        """Score a correspondence, as `gcm-studio gcm --json` does. An undefined figure is None.

        Args:
            run: The name of the correspondence to score.
            curve: The name of the curve to score. Default: the only marked one.
            sigma_floor: The least σ, as a fraction of the curve's length. Default: the project's.
            pooled_sigma: Whether each landmark's σ is pooled over the specimens. Default: the
                project's setting.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        return gcm_summary(
            with_sigma(self._read(where, "landmarks"), sigma_floor, pooled_sigma), run, curve
        )

    @checked
    def landmark_error(
        self,
        run: str | None = None,
        *,
        against: str | None = None,
        sigmas: StrPath | float | Iterable[float] | Mapping[str, float] | None = None,
        where: Where = None,
        by: str | None = None,
    ) -> dict[str, Any]:
        """What `gcm-studio landmark-error --json` prints. An undefined figure is None.

        Args:
            run: The predicted landmarks or proposals, if there are several runs.
            against: Another run. The key "against" then holds the paired difference from it.
            sigmas: For OKS: "coco", "measured", a file, one number, or one for each landmark, in
                order or by name. Default: COCO's for its 17 names, or else measured ones.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
            by: A field. The key "by" then holds the figures for each of its values.
        """
        study = self._read(where, "landmarks")
        summary = summarise_predictions(study, run, against=against, sigmas=sigmas, by=by)
        _warn(summary.errors.remarks)
        return summary.as_json()

    @checked
    def measure_sigmas(self, out: StrPath | None = None) -> dict[str, float]:
        """The OKS sigma of each landmark, by name, from the specimens that were marked twice.

        Args:
            out: A .json or .csv file to write them to.
        """
        return export_sigmas(self._read(), None if out is None else Path(out))

    @checked
    def map(
        self,
        run: str | None = None,
        *,
        protocol: str = "coco",
        iou: float | None = None,
        where: Where = None,
        by: str | None = None,
        all_images: bool = False,
    ) -> dict[str, Any]:
        """Score detections, as `gcm-studio map --json` does. An undefined figure is None.

        Args:
            run: The name of the detections to score, if there are several runs.
            protocol: The metric of average precision: "voc07", "voc12" or "coco".
            iou: The one IoU threshold to match at. Default: the metric's own.
            where: A subset, such as {"split": "val"}. Default: the images that the run covers.
            by: A field. The key "by" then holds the same figures for each of its values.
            all_images: Whether to score every image, whatever the run covers.
        """
        study = self._read(where, "boxes")
        study = as_chosen(study) if all_images else study
        rows = {} if by is None else summarise_by(study, by, run, protocol, iou)
        return plain_map(summarise_map(study, run, protocol, iou), rows)

    @checked
    def audit(
        self,
        run: str | None = None,
        *,
        protocol: str = "coco",
        iou: float | None = None,
        confidence: float | None = None,
        against: str | None = None,
        where: Where = None,
        all_images: bool = False,
    ) -> dict[str, Any]:
        """Sort a detector's errors by kind, as `gcm-studio audit --json` does.

        Args:
            run: The name of the detections to audit, if there are several runs.
            protocol: The metric of average precision: "voc07", "voc12" or "coco".
            iou: The IoU that a match needs. Default: 0.5.
            confidence: For precision, recall and confusion. Default: that of the best F1.
            against: A second run, to compare with.
            where: A subset, such as {"split": "val"}. Default: the images that the run covers.
            all_images: Whether to score every image, whatever the run covers.
        """
        study = self._read(where, "boxes")
        study = as_chosen(study) if all_images else study
        return asdict(summarise_audit(study, run, protocol, iou, confidence, against))

    @checked
    def compare(
        self,
        runs: Sequence[str] | None = None,
        *,
        against: str | None = None,
        protocol: str = "coco",
        iou: float | None = None,
        where: Where = None,
        by: str | None = None,
    ) -> dict[str, Any]:
        """Set runs of detections side by side, as `gcm-studio compare --json` does.

        Args:
            runs: The names of the runs. Default: all of them.
            against: The name of the baseline. Default: the first run.
            protocol: The metric of average precision: "voc07", "voc12" or "coco".
            iou: The one IoU threshold to match at. Default: the metric's own.
            where: A subset, such as {"split": "val"}. Only images that every run covers count.
            by: A field. The key "by" then holds a row for each of its values.
        """
        chosen = runs_side_by_side(self._read(where, "boxes"), runs, against, protocol, iou)
        return plain_comparison(chosen, by)

    @checked
    def shape_space(
        self,
        *,
        sliding: str = "none",
        missing: str = "omit",
        with_curves: bool = True,
        reflect: bool = True,
        where: Where = None,
    ) -> dict[str, Any]:
        """What `gcm-studio shape-space --json` prints. An undefined figure is None.

        Args:
            sliding: What semilandmarks slide to minimise: "none", "bending" or "procrustes".
            missing: Whether to "omit" a specimen that lacks a point, or "estimate" the point.
            with_curves: Whether semilandmarks join the landmarks.
            reflect: Whether mirror images, and specimens of the other side, are reflected.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        space = shape_space(
            self._read(where, "landmarks"), ShapeOptions(with_curves, sliding, missing, reflect)
        )
        _warn(space.remarks)
        return plain_shape_space(space)

    @checked
    def statistics(
        self,
        *,
        where: Where = None,
        by: str | None = None,
    ) -> dict[str, Any]:
        """What `gcm-studio statistics --json` prints. An undefined figure is None.

        Args:
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
            by: A field. The key "by" then holds the same figures for each of its values.
        """
        return plain_statistics(self._read(where), by)

    @checked
    def report(
        self,
        out: StrPath,
        *,
        files: StrPath | None = None,
        protocol: str = "coco",
        iou: float | None = None,
        where: Where = None,
    ) -> None:
        """Write the study as one web page, as `gcm-studio report` does.

        Args:
            out: The HTML file to write.
            files: A folder for the figures (SVG, PNG) and tables (CSV, LaTeX). Default: none.
            protocol: The metric of average precision: "voc07", "voc12" or "coco".
            iou: The one IoU threshold to match at. Default: the metric's own.
            where: A subset, such as {"split": "val"} or "split=val". Default: all the items.
        """
        from gcm_studio.report.document import save_report

        beside = None if files is None else Path(files)
        save_report(
            self._read(where), self.folder, Path(out), files=beside, protocol=protocol, iou=iou
        )

    def _read(self, where: Where = None, task: TaskName | None = None) -> Study:
        with OpenProject.open(self.folder) as project:
            _warn(project.warnings, depth=2)
            return subset_where(project.study, where, task)


def _warn(messages: Iterable[str], depth: int = 1) -> None:
    """`depth` counts the calls from the user's line, which each warning names, to the caller."""
    for message in messages:
        warnings.warn(message, UserWarning, stacklevel=3 + depth)  # one is `checked`


def _names(given: object) -> list[str]:
    """One name or several, as text."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [str(one) for one in several]


def _whole(number: int, name: str) -> int:
    """numpy's integers too, as plain ones."""
    try:
        return operator.index(number)
    except TypeError:
        raise StudioError(f"The number of {name} must be a whole number.") from None
