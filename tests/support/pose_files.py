"""Small files as DeepLabCut, SLEAP and ML-morph lay them out, made without the studio's writers."""

import io
import json

import h5py
import numpy as np

from gcm_studio.project.importing.files import read_files

SLEAP_CSV = (
    "track,frame_idx,instance.score,head.x,head.y,head.score,tail.x,tail.y,tail.score"
    " / m,0,nan,1.5,2,,3,4, / n,0,nan,5,6,,,,"
)
ML_MORPH_CSV = (
    "id,box_id,box_top,box_left,box_width,box_height,X0,Y0,X1,Y1"
    " / test/a.jpg,1_1_38_28,1,1,38,28,1.5,2,3,4"
)
DLIB_XML = """<dataset><images>
<image file="train\\a.jpg"><box top="1" left="1" width="38" height="28">
<part name="0" x="1" y="2"/><part name="2" x="5" y="6"/><part name="1" x="3" y="4"/>
</box></image></images></dataset>"""


def hdf5(fill):
    with h5py.File(content := io.BytesIO(), "w") as file:
        fill(file)
    return content.getvalue()


def deeplabcut_hdf5(values=((1.0, 2, 3, 4),), axes=("x", "y"), kind="frame"):
    """Two body parts, whose codes are not in the order of their names, on a.png and so on."""

    def fill(file):
        table = file.create_group("df_with_missing")
        table.attrs.update(pandas_type=np.bytes_(kind), nblocks=1)
        count = len(axes)
        levels = {
            "scorer": (["Jo"], [0] * 2 * count),
            "bodyparts": (["ear", "nose"], [1] * count + [0] * count),
            "coords": (axes, [*range(count)] * 2),
        }
        for axis in ("axis0", "block0_items"):
            table.attrs[f"{axis}_nlevels"] = 3
            for number, (name, (labels, codes)) in enumerate(levels.items()):
                table[f"{axis}_level{number}"] = np.array(labels, "S")
                table[f"{axis}_level{number}"].attrs["name"] = np.bytes_(name)
                table[f"{axis}_label{number}"] = np.array(codes, np.int8)
        table["axis1"] = np.array([f"{name}.png" for name in "abc"[: len(values)]], "S")
        table["block0_values"] = np.array(values)

    return hdf5(fill)


def slp(predicted=False, format_id=1.2, video="videos/clip.mp4", frame=7):
    """A user's instance whose tail is hidden and, if asked, a predicted one on the same frame."""
    edge = {"py/reduce": [{"py/type": "sleap.skeleton.EdgeType"}, {"py/tuple": [1]}]}
    skeleton = {
        "nodes": [{"id": 1}, {"id": 0}],
        "links": [{"source": 1, "target": 0, "type": edge}],
    }
    about = {"skeletons": [skeleton], "nodes": [{"name": "tail"}, {"name": "head"}]}
    instances = [(0, 0, 0, -1, np.nan, 0, 2), (1, 0, 0, 0, 0.5, 0, 2)][: 1 + predicted]

    def table(rows, names):
        return np.rec.fromrecords(rows, names=names)

    def fill(file):
        file.create_group("metadata").attrs.update(format_id=format_id, json=json.dumps(about))
        file["videos_json"] = np.array([json.dumps({"backend": {"filename": video}})], "S")
        file["tracks_json"] = np.array(['[0,"m"]'], "S")
        file["frames"] = table([(0, 0, frame)], "frame_id,video,frame_idx")
        file["instances"] = table(
            instances, "instance_type,frame_id,skeleton,track,score,point_id_start,point_id_end"
        )
        file["points"] = table([(1.0, 2.0, True), (3.0, 4.0, False)], "x,y,visible")
        file["pred_points"] = table(
            [(5.0, 6.0, True, 0.75), (7.0, 8.0, True, 0.25)], "x,y,visible,score"
        )

    return hdf5(fill)


def sleap_analysis():
    """One track of two nodes, on the second of two frames."""

    def fill(file):
        file["tracks"] = [[[[np.nan, 1], [np.nan, 3]], [[np.nan, 2], [np.nan, 4]]]]
        file["point_scores"] = [[[np.nan, 0.75], [np.nan, 0.25]]]
        file["node_names"] = np.array(["head", "tail"], "S")
        file["edge_names"] = np.array([["head", "tail"]], "S")
        file["video_path"] = "C:\\videos\\clip.mp4"

    return hdf5(fill)


def read(path, content, format=None):
    """The contents of one file. In text, " / " separates the lines."""
    path.write_bytes(content.replace(" / ", "\n").encode() if isinstance(content, str) else content)
    (contents,), _ = read_files([path], format)
    return contents


def marks_in(contents):
    return [(mark.item, mark.landmark, mark.point, mark.confidence) for mark in contents.marks]
