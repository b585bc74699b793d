import cv2
import numpy as np
from PySide6.QtCore import QPointF

from sparsegui.gui.picture import levels_picture
from sparsegui.gui.widgets.picture_item import PictureItem


def test_a_picture_in_perspective_is_pointed_at_where_it_lies(qapp):
    to_view = np.array([[1.02, 0.01, -4], [-0.015, 1.01, 3], [4e-4, -3e-4, 1]])
    item = PictureItem()
    item.show_picture(levels_picture(np.zeros((256, 320), np.float32)), to_view)
    x, y = cv2.perspectiveTransform(np.array([[[300.0, 40]]]), to_view)[0, 0] + 0.5
    assert item.pixel_at(QPointF(x, y)) == (300, 40)
