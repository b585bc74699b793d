"""The slider under the pictures that goes through a stack."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from sparsegui.gui.widgets.controls import label, slider
from sparsegui.gui.widgets.image_list import ImageList
from sparsegui.gui.widgets.layout import row


class PlaneSlider(QWidget):
    """It is the list's current row, and shows only while that list is a stack."""

    def __init__(self, images: ImageList) -> None:
        super().__init__()
        self._images, self.count = images, label()
        self.slider = slider("Frame", "Go through the listed frames.")
        self.slider.setPageStep(1)
        self.count.setFixedWidth(self.fontMetrics().horizontalAdvance("0000 of 0000"))
        row(label("Frame"), (self.slider, 1), self.count, on=self)
        self.slider.valueChanged.connect(images.list.setCurrentRow)
        for signal in (images.changed, images.toggled, images.list.currentRowChanged):
            signal.connect(lambda: self._follow())
        self.hide()

    def _follow(self) -> None:
        images, now = self._images, max(self._images.list.currentRow(), 0)
        count = len(images.frames)
        is_stack = count > 2 if images.one_stack else now < count > 1 and images.frames[now].axes
        self.setVisible(bool(is_stack) and not images.isHidden())
        self.count.setText(f"{now + 1} of {count}")
        with QSignalBlocker(self.slider):
            self.slider.setMaximum(max(count - 1, 0))
            self.slider.setValue(now)
