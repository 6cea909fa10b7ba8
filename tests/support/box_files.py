"""A random set of boxes, written in each box format without the program's own writers."""

import csv
import json
from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

CLASSES = ["cat", "sea lion", "é<&>", "NA", "=sum", "猫", "a,b", "yes"]
STEMS = ["a", "007", "día 2", "x.v2", "=b", "NA", "1,0X_a", "IMG_10", "IMG_2"]


@dataclass
class Drawn:
    label: str
    corners: tuple
    difficult: bool
    crowd: bool
    occluded: bool
    colour: str


@dataclass
class Photo:
    stem: str
    width: int
    height: int
    boxes: list

    @property
    def name(self):
        return f"{self.stem}.jpg"

    def fractions(self, box):
        return [v / s for v, s in zip(box.corners, (self.width, self.height) * 2, strict=True)]


def random_photos(random):
    size = random.randint(200, 4000), random.randint(200, 3000)
    labels = random.sample(CLASSES, 4)

    def box():
        digits = random.choice([0, 2, 6])
        xs, ys = (sorted(random.sample(range(side - 1), 2)) for side in size)
        corners = tuple(
            round(v + random.random() / 3, digits) for v in (xs[0], ys[0], xs[1], ys[1])
        )
        flags = (random.random() < 0.3 for _ in range(3))
        return Drawn(random.choice(labels), corners, *flags, random.choice(["red", "a & b"]))

    counts = [0, 4, *(random.randint(0, 4) for _ in range(3))]
    stems = random.sample(STEMS, len(counts))
    return [Photo(s, *size, [box() for _ in range(n)]) for s, n in zip(stems, counts, strict=True)]


def _labels(photos):
    return sorted({box.label for photo in photos for box in photo.boxes})


def _sizes(box):
    x, y, right, bottom = box.corners
    return [x, y, round(right - x, 6), round(bottom - y, 6)]


def _save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def coco(photos, folder):
    labels = _labels(photos)
    pairs = [(n, box) for n, photo in enumerate(photos) for box in photo.boxes]
    data = {
        "images": [
            {"id": n * 3, "file_name": p.name, "width": p.width, "height": p.height}
            for n, p in enumerate(photos)
        ],
        "categories": [{"id": 2 * n + 1, "name": name} for n, name in enumerate(labels)],
        "annotations": [
            {
                "id": 100 - id,
                "image_id": n * 3,
                "category_id": 2 * labels.index(box.label) + 1,
                "bbox": _sizes(box),
                "iscrowd": int(box.crowd),
                "difficult": int(box.difficult),
                "segmentation": [[*box.corners, box.corners[0], box.corners[3]]],
                "attributes": {"occluded": box.occluded, "colour": box.colour},
            }
            for id, (n, box) in enumerate(pairs)
        ],
    }
    _save(folder / "truth.json", json.dumps(data))


def voc(photos, folder):
    for photo in photos:
        text = f"<annotation><filename>{photo.name}</filename><size><width>{photo.width}</width>"
        text += f"<height>{photo.height}</height></size>"
        for box in photo.boxes:
            edges = zip(("xmin", "ymin", "xmax", "ymax"), box.corners, strict=True)
            text += (
                f"<object><name>{escape(box.label)}</name><colour>{escape(box.colour)}</colour>"
                f"<difficult>{box.difficult:d}</difficult><occluded>{box.occluded:d}</occluded>"
                f"<bndbox>{''.join(f'<{k}>{v}</{k}>' for k, v in edges)}</bndbox></object>"
            )
        _save(folder / f"{photo.stem}.xml", text + "</annotation>")


def cvat(photos, folder):
    text = "<annotations>"
    for photo in photos:
        text += f'<image name="{photo.name}" width="{photo.width}" height="{photo.height}">'
        for box in photo.boxes:
            edges = zip(("xtl", "ytl", "xbr", "ybr"), box.corners, strict=True)
            text += f'<box label={quoteattr(box.label)} occluded="{box.occluded:d}" '
            text += " ".join(f'{key}="{value}"' for key, value in edges) + ">"
            for name in ("difficult", "crowd", "colour"):
                value = escape(str(getattr(box, name)).lower())
                text += f'<attribute name="{name}">{value}</attribute>'
            text += "</box>"
        text += "</image>"
    _save(folder / "annotations.xml", text + "</annotations>")


def labelme(photos, folder):
    for photo in photos:
        shapes = [
            {
                "label": box.label,
                "shape_type": "rectangle",
                "points": [box.corners[2:], box.corners[:2]],
                "flags": {"difficult": box.difficult, "occluded": box.occluded},
                "colour": box.colour,
            }
            for box in photo.boxes
        ]
        sides = {"imageWidth": photo.width, "imageHeight": photo.height}
        data = {"shapes": shapes, "imagePath": photo.name, **sides}
        _save(folder / f"{photo.stem}.json", json.dumps(data))


def label_studio(photos, folder):
    def region(photo, box):
        x, y, right, bottom = (100 * value for value in photo.fractions(box))
        value = {"x": x, "y": y, "width": right - x, "height": bottom - y}
        sides = {"original_width": photo.width, "original_height": photo.height}
        return {
            "type": "rectanglelabels",
            "value": value | {"rectanglelabels": [box.label]},
        } | sides

    tasks = [
        {"data": {"image": p.name}, "annotations": [{"result": [region(p, b) for b in p.boxes]}]}
        for p in photos
    ]
    _save(folder / "tasks.json", json.dumps(tasks))


def open_images(photos, folder):
    rows = [[p.stem, b.label, *p.fractions(b), int(b.crowd)] for p in photos for b in p.boxes]
    header = ["ImageID", "LabelName", "XMin", "YMin", "XMax", "YMax", "IsGroupOf"]
    _table(folder / "boxes.csv", [header, *rows])


def table(photos, folder):
    rows = [["image", "class", "xmin", "ymin", "xmax", "ymax", "difficult", "crowd"]]
    for p in photos:
        own = [[p.name, b.label, *b.corners, int(b.difficult), int(b.crowd)] for b in p.boxes]
        rows += own or [[p.name, *[""] * 7]]
    _table(folder / "boxes.csv", rows)


def yolo(photos, folder):
    labels = _labels(photos)
    _save(folder / "classes.txt", "\n".join(labels))
    for photo in photos:
        text = ""
        for box in photo.boxes:
            x, y, right, bottom = photo.fractions(box)
            values = ((x + right) / 2, (y + bottom) / 2, right - x, bottom - y)
            text += " ".join(map(str, (labels.index(box.label), *values))) + "\n"
        _save(folder / "labels" / f"{photo.stem}.txt", text)


def _text_files(numbers):
    def write(photos, folder):
        for photo in photos:
            lines = (
                " ".join([box.label, *map(str, numbers(box)), *["difficult"] * box.difficult])
                for box in photo.boxes
            )
            _save(folder / f"{photo.stem}.txt", "\n".join(lines))

    return write


WRITE = {
    "coco": coco,
    "voc": voc,
    "cvat": cvat,
    "labelme": labelme,
    "label-studio": label_studio,
    "open-images": open_images,
    "csv": table,
    "yolo": yolo,
    "text-xyxy": _text_files(lambda box: box.corners),
    "text-xywh": _text_files(_sizes),
}
