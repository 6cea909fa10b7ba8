"""Small or sparse files past each limit. As a program, it tries each under a cap."""

import base64
import io
import os
import struct
import sys
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.protocol_file import SUFFIX, read_protocol, seed_image
from gcm_studio.model.study import Study
from gcm_studio.project.importing import ImportOptions, plan_import
from tests.fuzzing.mutations import with_png_checksums
from tests.fuzzing.seeds import as_json, image_bytes, mat, zipped

MEMORY_CAP, CPU_CAP = 1_000_000_000, 10  # bytes beyond what the libraries take, and seconds


def past(limit):
    return limit.most + 1


def mat_of(element):
    return mat() + element


def array(kind, sides, *inner):
    head = struct.pack("<IIIIIIiiII", 6, 8, kind, 0, 5, 8, *sides, 1, 0) + b"".join(inner)
    return struct.pack("<II", 14, len(head)) + head


def nested_cells(depth):
    return array(1, (1, 1), nested_cells(depth - 1)) if depth else array(1, (0, 0))


def mat_bomb():
    """4 GB of zeros. After a full flush, a packed block can simply be repeated."""
    packer = zlib.compressobj()
    first, more = (packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "ab")
    packed = first + more * 4000
    return mat_of(struct.pack("<II", 15, len(packed)) + packed)


def zip_bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.roi", b"Iout")
        archive.getinfo("a.roi").file_size = 2_000_000_000
    return file.getvalue()


def sparse_tracks(count, kind):
    with h5py.File(content := io.BytesIO(), "w") as file:
        file.create_dataset("node_names", (count,), kind)
        file.create_dataset("tracks", (1, 2, 1, 1), float)
    return content.getvalue()


def png_of(width, height):
    png = image_bytes("PNG")
    return with_png_checksums(png[:16] + struct.pack(">II", width, height) + png[24:])


def protocol(**parts):
    return as_json({"gcm_studio_protocol": 1, **parts})


def seed(width):
    image = base64.b64encode(seed_image(np.zeros((1, width), np.uint8))).decode()
    return {"name": "a", "image": image, "points": []}


def yaml_aliases():
    levels = [f"l{n + 1}: &l{n + 1} [{f'*l{n},' * 9}]" for n in range(30)]
    return "\n".join(["l0: &l0 cat", *levels, "names: *l30"])


def xml_entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 9}">' for n in range(30))
    return f'<!DOCTYPE annotation [<!ENTITY e0 "a">{levels}]><annotation>&e30;</annotation>'


def small_boxes():
    return "xmin,ymin,xmax,ymax\n" + "1,1,2,2\n" * past(limits.TRUE_BOXES)


def lowered(name, most, make):
    """For a limit that no small file can pass."""

    def lower_and_make():
        setattr(limits, name, replace(getattr(limits, name), most=most))
        return make()

    return lower_and_make


# By file name: what the refusal says, and the content or else the size of a sparse file.
CASES = {
    "size.csv": (limits.FILE_SIZE, lambda: 10**10),
    "size.mat": (limits.FILE_SIZE, lambda: 10**10),
    "size.roi": (limits.FILE_SIZE, lambda: 10**10),
    f"size{SUFFIX}": (limits.FILE_SIZE, lambda: 10**10),
    "size.json": (limits.JSON_SIZE, lambda: 10**10),
    "lines.tps": (limits.LINES, lambda: "LM=1" + "\r" * past(limits.LINES)),
    "line.nts": (limits.LINE_LENGTH, lambda: "1" * past(limits.LINE_LENGTH)),
    "long.yaml": (limits.YAML_LENGTH, lambda: "names: " + "a" * limits.YAML_LENGTH.most),
    "deep.yaml": ("nested too deeply", lambda: "names: " + "[" * 100_000),
    "aliases.yaml": ("must be a list of classes", yaml_aliases),
    "echo.yaml": (limits.NAME_LENGTH, lambda: f"a: &a {'x ' * 200_000}\nnames: [{'*a,' * 9000}]"),
    "deep.json": ("nested too deeply", lambda: '{"a":' + "[" * 10**6),
    "deep.xml": (limits.NESTING, lambda: "<annotation>" * 100_000),
    "tags.xml": (limits.XML_TAGS, lambda: "<annotation>" + "<" * limits.XML_TAGS.most),
    "entities.xml": ("defines entities", xml_entities),
    "defaults.xml": ("declares attributes", lambda: '<!DOCTYPE a [<!ATTLIST a b CDATA "c">]><a/>'),
    "deep.txt": (limits.NESTING, lambda: "<shapes type=list >\n" * 1000),
    "bomb.zip": (limits.UNPACKED_SIZE, zip_bomb),
    "many.zip": (limits.ROIS, lambda: zipped({f"{n}.roi": b"" for n in range(past(limits.ROIS))})),
    "bomb.mat": (limits.UNPACKED_SIZE, mat_bomb),
    "values.mat": (limits.MAT_VALUES, lambda: mat_of(array(1, (1, 1), array(1, (10**9, 9))))),
    "cells.mat": (limits.MAT_ARRAYS, lambda: mat_of(array(1, (past(limits.MAT_ARRAYS), 1)))),
    "deep.mat": (limits.NESTING, lambda: mat_of(nested_cells(300))),
    "curve.mat": (limits.VERTICES, lambda: mat(True, curve=np.zeros((past(limits.VERTICES), 2)))),
    "marks.mat": (limits.MARKS, lambda: mat(True, landmarks=np.zeros((5000, 2, 201), np.int8))),
    "values.h5": (limits.HDF5_VALUES, lambda: sparse_tracks(past(limits.HDF5_VALUES), "S1")),
    "bomb.h5": (limits.UNPACKED_SIZE, lambda: sparse_tracks(10**6, "S100000")),
    "points.tps": (limits.LANDMARKS, lambda: "LM=10001\n" + "1 2\n" * 10_001),
    "points.csv": (
        limits.LANDMARKS,
        lambda: "landmark,x,y\n" + "".join(f"{n},1,2\n" for n in range(past(limits.LANDMARKS))),
    ),
    "classes.txt": (limits.CLASSES, lambda: "a\n" * past(limits.CLASSES)),
    "name.csv": (limits.NAME_LENGTH, lambda: f"shape,landmark,x,y\n{'a' * 1001},tip,1,2"),
    "boxes.csv": ("10 true boxes", lowered("TRUE_BOXES", 10, small_boxes)),
    "files.csv": ("0 files", lowered("FILES", 0, str)),
    "pixels.png": (limits.MEGAPIXELS, lambda: png_of(30_000, 30_000)),
    "side.png": (limits.IMAGE_SIDE, lambda: png_of(past(limits.IMAGE_SIDE), 1)),
    f"classes{SUFFIX}": (limits.CLASSES, lambda: protocol(classes=["a"] * past(limits.CLASSES))),
    f"seeds{SUFFIX}": (limits.SEEDS, lambda: protocol(seeds=[seed(1)] * past(limits.SEEDS))),
    f"seed{SUFFIX}": (limits.SEED_SIDE, lambda: protocol(seeds=[seed(past(limits.SEED_SIDE))])),
    f"curves{SUFFIX}": (
        limits.CURVES,
        lambda: protocol(curves=[{"name": "a", "points": 1}] * past(limits.CURVES)),
    ),
    f"semilandmarks{SUFFIX}": (
        limits.SEMILANDMARKS,
        lambda: protocol(curves=[{"name": "a", "points": past(limits.SEMILANDMARKS)}]),
    ),
    f"measurements{SUFFIX}": (
        limits.MEASUREMENTS,
        lambda: protocol(
            measurements=[{"name": "a", "type": "distance", "of": []}] * past(limits.MEASUREMENTS)
        ),
    ),
    f"guide{SUFFIX}": (
        "1 MB for a guide image",
        lowered(
            "GUIDE_SIZE",
            1,
            lambda: protocol(guide={"name": "a", "image": base64.b64encode(bytes(2**21)).decode()}),
        ),
    ),
}


def refusal_of(path):
    content = CASES[path.name][1]()
    with path.open("wb") as file:
        if isinstance(content, int):
            file.truncate(content)
        else:
            file.write(content if isinstance(content, bytes) else content.encode())
    try:
        if path.suffix == SUFFIX:
            read_protocol(path)
        else:
            plan_import(Study(), path.parent / "p.gcm", [path], ImportOptions())
    except InputError as error:
        return str(error)
    return "It was not refused."


def main(folder):
    """Prints each refusal from a process of its own, which inherits the loaded libraries."""
    import resource  # absent on Windows, where pytest still imports this module

    for name in CASES:
        if not os.fork():
            taken = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (taken + MEMORY_CAP,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP, CPU_CAP))
            print(name, refusal_of(folder / name), sep="\t", flush=True)
            os._exit(0)
        os.wait()
        (folder / name).unlink(missing_ok=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
