import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from gcm_studio.ui.canvas.drawing import Captions


def test_a_caption_lies_nearer_to_its_own_point_than_to_a_neighbour(qapp):
    own, neighbour = points = np.array([[100.0, 50.0], [130.0, 52.0]])
    image = QImage(200, 100, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        Captions(painter, QRectF(image.rect()), points).draw(own, "2 L02")
    rows, columns = np.nonzero(np.frombuffer(image.constBits(), np.uint32).reshape(100, 200))
    centre = np.array([columns.mean(), rows.mean()])
    assert np.linalg.norm(centre - own) < np.linalg.norm(centre - neighbour)
