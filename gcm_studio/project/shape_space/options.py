"""The choices of a Procrustes analysis."""

from dataclasses import dataclass

from gcm_studio.errors import StudioError

SLIDING = {"none": "No sliding", "bending": "Bending energy", "procrustes": "Procrustes distance"}
MISSING = {"omit": "Leave out", "estimate": "Estimate"}


@dataclass(frozen=True)
class ShapeOptions:
    curves: bool = True  # whether semilandmarks join the landmarks
    sliding: str = "none"
    missing: str = "omit"  # what becomes of a specimen that lacks a point
    reflect: bool = True  # whether mirror images, and specimens of the other side, are reflected

    def __post_init__(self) -> None:
        for name, choices in (("sliding", SLIDING), ("missing", MISSING)):
            if (given := getattr(self, name)) not in tuple(choices):
                raise StudioError(f"Choose {name} from {', '.join(choices)}, not {given!r}.")
