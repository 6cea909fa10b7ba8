import pytest

from gcm_studio.model.runs import Detections


@pytest.mark.parametrize(
    ("path", "items", "marks", "boxes"),
    [
        ("curves/cannabis_leaves", 36, 540, 0),
        ("observers/cephalograms_11_observers", 100, 5500, 0),
        ("observers/fish_observers/repeats.csv", 9, 5400, 0),
        ("boxes/braylan_crowd_200/workers.csv", 200, 0, 7533),
        ("boxes/padilla_voc100/gts/coco_format_v1", 100, 0, 273),
        ("formats/boxes/csv_rows", 200, 0, 217),
    ],
)
def test_every_row_arrives_once(importer, real_data, path, items, marks, boxes):
    importer.files(real_data / path)
    data = [importer.study.data(item) for item in importer.study.items]
    assert len(data) == items
    assert sum(len(each.marks) for each in data) == marks
    assert sum(len(each.boxes) for each in data) == boxes
    assert importer.files(real_data / path).records == ()


def test_one_folder_gives_truth_images_and_a_run(importer, real_data):
    importer.files(real_data / "boxes/cartucho_85", format="text-xyxy")
    items = importer.study.items.values()
    assert (len(items), sum(bool(item.image) for item in items)) == (85, 12)
    assert list(importer.study.runs(Detections)) == ["detection-results"]
