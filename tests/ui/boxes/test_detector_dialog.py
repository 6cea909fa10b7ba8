import threading

import numpy as np
import pytest
from PIL import Image

from gcm_studio.model.records import BoxClass, Item
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.class_mapping import NEW_CLASS
from gcm_studio.project.models import detecting
from gcm_studio.project.models.catalogue import DETR
from gcm_studio.ui.boxes.pre_labels import detector_dialog

# Corners as shares of the image, the score and the class's number.
FOUND = np.array([[0, 0, 0.5, 0.5, 0.9, 1], [0.5, 0.5, 1, 1, 0.8, 2], [0, 0.5, 0.5, 1, 0.7, 3]])


@pytest.fixture
def user(launch, make_project, tmp_path, monkeypatch):
    detector = detecting.Detector(DETR, {1: "Cat", 2: "bird", 3: "car"})
    monkeypatch.setattr(detector_dialog, "ensure_models", lambda *_, **__: True)
    monkeypatch.setattr(detector_dialog, "open_detector", lambda *_, **__: detector)
    monkeypatch.setattr(detecting, "weights_key", lambda _: "stand-in")
    monkeypatch.setattr(detecting, "run_model", lambda *_: FOUND)
    Image.new("RGB", (40, 20)).save(tmp_path / "a.png")
    item = Item("a", "a", image=(tmp_path / "a.png").as_posix(), width=40, height=20)
    user = launch(make_project([item, BoxClass("cat", "cat")]))
    user.window.commands["detect"].trigger()
    return user


def test_a_detector_is_loaded_mapped_and_run_and_its_boxes_are_proposed(user):
    dialog = user.dialog
    dialog.model.setText("no such thing")
    user.push(dialog.go_button)
    assert "neither a folder nor a model's name" in dialog.problem.text()
    dialog.model.setText(DETR.name)
    user.push(dialog.go_button)
    user.settle()
    assert dialog.table.mapping == {"Cat": "cat", "bird": "", "car": ""}
    dialog.table.choose("bird", NEW_CLASS)
    user.push(dialog.go_button)
    user.settle()
    assert user.dialog is None
    shown = [(user.study.classes[p.label].name, p.corners) for p in user.view.proposals.values()]
    assert shown == [("cat", (0, 0, 20, 10)), ("bird", (20, 10, 40, 20))]


def test_a_cancelled_detector_leaves_no_run_and_no_class(user, monkeypatch):
    dialog, cancelled = user.dialog, threading.Event()
    monkeypatch.setattr(detecting, "run_model", lambda *_: cancelled.wait(60) and FOUND)
    user.push(dialog.go_button)
    user.settle()
    dialog.table.choose("bird", NEW_CLASS)
    user.push(dialog.go_button)
    user.push(dialog.job.cancel_button)
    cancelled.set()
    user.settle()
    assert (user.study.runs(Detections), list(user.study.classes)) == ({}, ["cat"])
    assert dialog.go_button.isEnabled()
    dialog.reject()
