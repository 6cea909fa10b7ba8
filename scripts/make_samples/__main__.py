"""Write the samples. The same seed gives the same files."""

import argparse
import zlib
from pathlib import Path

import numpy as np

from . import box_bumps, forks, hands, profiles, sharks
from .image_sample import write_image_sample
from .outline_sample import write_outline_sample
from .photograph_sample import write_photograph_sample

FAMILIES = {m.FAMILY.folder: m.FAMILY for m in (sharks, hands, profiles, forks, box_bumps)}
NAMES = ("sharks", "wings", "fruit", "hands", "profiles", "forks", "box-bumps")
SEED = 2006


def write_sample(name: str, root: Path, seed: int = SEED) -> None:
    folder = root / name
    folder.mkdir(parents=True, exist_ok=True)
    # Each sample has its own stream, so that changing one leaves the others as they are.
    rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
    if name in FAMILIES:
        write_outline_sample(FAMILIES[name], folder, NAMES.index(name), rng)
    elif name == "wings":
        write_photograph_sample(folder, NAMES.index(name), rng)
    else:
        write_image_sample(folder, NAMES.index(name), rng)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.make_samples", description=__doc__)
    parser.add_argument("--only", choices=NAMES, nargs="+", default=NAMES)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "sample_projects")
    arguments = parser.parse_args()
    for name in arguments.only:
        write_sample(name, arguments.out, arguments.seed)


if __name__ == "__main__":
    main()
