import h5py
import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.storage.hdf5.flat import write_flat


def test_plain_h5py_reads_each_kind_of_column(tmp_path):
    marks = {
        "shape": ["007", "葉"],
        "curve": [None, "outline"],
        "n": [1, 2],
        "sd": [None, 0.5],
        "crowd": [True, False],
        "xy": np.eye(2),
    }
    empty = {"name": np.array([], dtype=str), "x": []}
    write_flat(tmp_path / "out.h5", {"marks": marks, "boxes": empty}, {"units": "µm"})
    with h5py.File(tmp_path / "out.h5") as file:
        assert file.attrs["units"] == "µm"
        assert file["marks/shape"].asstr()[()].tolist() == ["007", "葉"]
        assert file["marks/curve"].asstr()[()].tolist() == ["", "outline"]
        assert file["marks/n"].dtype.kind == "i"
        np.testing.assert_equal(file["marks/sd"][()], [np.nan, 0.5])
        assert file["marks/crowd"].dtype == np.uint8
        np.testing.assert_equal(file["marks/xy"][()], np.eye(2))
        assert file["boxes/name"].asstr()[()].tolist() == []


def test_a_failed_export_leaves_the_older_file(tmp_path, full_disks):
    (tmp_path / "out.h5").write_bytes(b"older")
    full_disks.append(tmp_path)
    with pytest.raises(StudioError, match="No space left"):
        write_flat(tmp_path / "out.h5", {"marks": {"x": [1.0]}}, {})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"older"]
