"""Small data sets with splits, as files."""

import json

from PIL import Image


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def image(path, shade=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (100, 100), shade).save(path)


def yolo_set(top, names, layout="{kind}/{split}"):
    """Images with one box each, in their middle. `names` are stems, by split."""
    for split, stems in names.items():
        for stem in stems:
            image(top / layout.format(kind="images", split=split) / f"{stem}.png", len(split))
            labels = top / layout.format(kind="labels", split=split)
            write(labels / f"{stem}.txt", "0 0.5 0.5 0.2 0.2\n")
    write(top / "data.yaml", "names: [cat]\n")
    return top


def yolo_run(folder, stems):
    """Perfect detections for `yolo_set`."""
    for stem in stems:
        write(folder / f"{stem}.txt", "0 0.5 0.5 0.2 0.2 0.9\n")
    return folder


def coco_file(path, left, names=("1.jpg", "2.jpg")):
    """Images numbered from 1, each with one box at `left`."""
    numbered = list(enumerate(names, start=1))
    box = {"category_id": 1, "bbox": [left, 0, 10, 10]}
    data = {
        "images": [{"id": n, "file_name": f, "width": 99, "height": 99} for n, f in numbered],
        "annotations": [{"id": n, "image_id": n, **box} for n, _ in numbered],
        "categories": [{"id": 1, "name": "cat"}],
    }
    return write(path, json.dumps(data))


def coco_results(path, left, ids=(1, 2)):
    box = {"category_id": 1, "bbox": [left, 0, 10, 10], "score": 0.9}
    return write(path, json.dumps([{"image_id": id, **box} for id in ids]))


def values_of(study, field="split"):
    return {item.name: study.data(id).fields.get(field) for id, item in study.items.items()}
