"""What the fuzzer, and files saved in other ways, brought to light."""

import sys

import numpy as np
import pytest

from gcm_studio.errors import InputError, StudioError
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from tests.fuzzing.seeds import CELLS, SQUARE, image_bytes, mat

SQUARE_ROWS = "shape,x,y,closed / a,0,0,1 / a,9,0,1 / a,9,9,1 / a,0,9,1"


def test_a_mat_file_that_would_crash_scipy_is_refused(importer):
    content = bytearray(mat(curves=CELLS))
    content[content.index(SQUARE.T.tobytes()) - 8] = 14  # the type code of the first numbers
    (importer.folder / "s.mat").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        importer.files("s.mat")


def test_empty_and_unusual_variables_do_not_spoil_a_mat_file(importer):
    from scipy.sparse import eye

    others = {
        "none": np.empty((0, 3), object),
        "ties": eye(9),
        "z": 1j,
        "about": {"e": "", "n": {}},
    }
    (importer.folder / "s.mat").write_bytes(mat(True, curves=CELLS, **others))
    importer.files("s.mat", closed=True)
    assert list(importer.study.items) == ["s 1", "s 2"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names")
def test_a_file_name_that_is_not_utf8_names_one_item_that_can_be_exported(importer):
    for _ in range(2):
        importer("landmark,x,y / tip,1,2", "caf\udce9.csv")
    export(importer.study, importer.folder / "out.csv", "marks")
    assert list(importer.study.items) == ["caf%E9"]
    assert "caf%E9,imported,tip,1.0,2.0" in (importer.folder / "out.csv").read_text()


def test_a_specimen_named_like_a_protocols_guide_is_kept_apart(importer):
    importer.study = Study.of([Item("guide", "a", guide_only=True)])
    importer(SQUARE_ROWS)
    assert list(importer.study.items) == ["a"]


def test_of_images_with_one_stem_a_specimen_gets_the_one_that_fits_best(importer):
    for name in ("x/p.png", "y/p.png", "y/p.bmp", "z/p.png"):
        importer.write(name, "").write_bytes(image_bytes("PNG"))
    written = {"a": r"C:\old\x\p.png", "b": "y/p.bmp", "c": "p.png"}
    importer.write("z/s.tps", " / ".join(f"LM=0 / ID={n} / IMAGE={w}" for n, w in written.items()))
    importer.files(".")
    links = [importer.study.items[name].image for name in written]
    assert links == ["../x/p.png", "../y/p.bmp", "../z/p.png"]


def test_semilandmarks_of_no_shape_are_refused(importer):
    importer(SQUARE_ROWS)
    importer("shape,landmark,x,y / b,tip,1,2")
    with pytest.raises(StudioError, match="none has them"):
        export(importer.study, importer.folder / "out.tps", "semilandmarks")


def test_full_width_numbers_and_colour_codes_read_as_plain_ones(importer):
    importer("image,class,xmin,ymin,xmax,ymax / a,\x1b[32mcat\x1b[0m,－１,２．５,9,9")
    (box,) = importer.study.data("a").boxes
    assert (box.label, box.xmin, box.ymin) == ("cat", -1, 2.5)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("r.json", '[{"image_id": 1, / "bbox": [NaN, 1, 2, 3]}]', "line 2: .* at 'NaN, 1"),
        ("data.yaml", "names: / \t0: cat", "line 2: .* not tabs"),
        ("t.csv", "shape,landmark,x,y / a\0,tip,1,2", "NUL"),
    ],
)
def test_the_refusal_names_the_cause(importer, name, text, cause):
    with pytest.raises(InputError, match=cause):
        importer(text, name)
