"""What the user can choose about an export."""

from dataclasses import dataclass

from gcm_studio.correspondence.method import Options


@dataclass(frozen=True)
class ExportOptions:
    what: str | None = None  # one of WHATS; by default the consensus or, if one is named, the run
    run: str | None = None
    format: str | None = None  # by default, that of the suffix
    kind: str | None = None  # landmarks or boxes, where a project has both
    curve: str | None = None  # that of the run `arclength`
    points: int = Options.points  # on each curve, for semilandmarks
    y_up: bool | None = None  # by default as the format counts y, or else as most specimens do
    reflect: bool = False  # mirror images, which are otherwise only named
    images: str | None = None  # "copy" or "link", for a data set that holds its images
    disputed: str | None = None  # a key of DISPUTED; by default those boxes are left out
    whole_pixels: bool = False  # round the corners of boxes in VOC files
    with_curves: bool = True  # beside landmarks, in a format that holds both
    annotator: str | None = None  # whose marks alone count; by default everyone's
    units: str | None = None  # "mm" or "px"; by default measurements are in mm, and points in px
    classifiers: bool = False  # the fields for MorphoJ, in a file beside the landmarks
    sliding: str = "none"  # of semilandmarks, for Procrustes coordinates
    missing: str = "omit"  # likewise: specimens that lack a point
