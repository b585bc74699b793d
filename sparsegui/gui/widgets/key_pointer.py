"""The keyboard as a mouse, so that whatever is clicked, drawn or dragged needs no second way."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QWidget

Key, Kind, Modifier = Qt.Key, QEvent.Type, Qt.KeyboardModifier
ARROWS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
STEP, FINE_STEP = 10, 1  # screen pixels
GAP, ARM = 6, 16  # of the cross
BY_KEY = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
HOW = "Arrow keys move a pointer. Space clicks, and drags while it is held."


class FocusRing(QWidget):
    """Shows that the keyboard has come to a widget that has no frame to say so."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.owner = owner
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        owner.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        owner.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent):
            self.setVisible(event.gotFocus() and event.reason() in BY_KEY)
        elif event.type() == Kind.Resize:
            self.resize(self.owner.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self.palette().accent(), 4))
            painter.drawRect(QRectF(self.rect()))


class KeyPointer(FocusRing):
    """Arrows move a cross over the owner, finely with Shift, and Space is the left button.

    J jumps to each of the `handles` in turn. Pushing against an edge calls `push` with the step.
    An owner with its own use for the arrows clears `roams`, and then loses them only to a drag.
    """

    def __init__(
        self,
        owner: QWidget,
        handles: Callable[[], Sequence[QPointF]] = tuple,
        push: Callable[[QPointF], object] = lambda _: None,
    ) -> None:
        self._handles, self._push = handles, push
        self.roams, self._down, self._jumps = True, False, 0
        self._offset: QPointF | None = None  # once moved; from the centre, as a picture is placed
        super().__init__(owner)
        owner.setAccessibleDescription(HOW)

    @property
    def place(self) -> QPointF:
        room = QRectF(self.owner.rect())
        place = room.center() + (self._offset or QPointF())
        return place if room.contains(place) else room.center()

    def move_to(self, place: QPointF) -> None:
        inside = QPointF(
            min(max(place.x(), 1), self.owner.width() - 2),
            min(max(place.y(), 1), self.owner.height() - 2),
        )
        self._offset = inside - QRectF(self.owner.rect()).center()
        if place != inside and not self._down:
            self._push(place - inside)
        self.show()
        self.update()
        self._send(Kind.MouseMove)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() != Kind.ShortcutOverride:
            return self._take(event)
        if event.type() == Kind.FocusOut:  # or the button would stay down
            self._set_down(False)
        return super().eventFilter(watched, event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.roams and self._offset is None:
            return
        with QPainter(self) as painter:
            for colour, width in ((Qt.GlobalColor.black, 5), (Qt.GlobalColor.white, 3)):
                painter.setPen(QPen(colour, width))
                for way in (QPointF(*each) for each in ARROWS.values()):
                    painter.drawLine(self.place + way * GAP, self.place + way * ARM)

    def _take(self, event: QKeyEvent) -> bool:
        key, pressed, held = event.key(), event.type() == Kind.KeyPress, event.modifiers()
        if key == Key.Key_Space and (self.roams or self._offset is not None):
            if not event.isAutoRepeat():
                self._set_down(pressed)
        elif not pressed or held & (Modifier.ControlModifier | Modifier.AltModifier):
            return False
        elif key in ARROWS and (self.roams or self._down):
            step = FINE_STEP if held & Modifier.ShiftModifier else STEP
            self.move_to(self.place + QPointF(*ARROWS[Key(key)]) * step)
        elif key == Key.Key_J and not self._down and (handles := self._handles()):
            self.move_to(handles[self._jumps % len(handles)])
            self._jumps += 1
        else:
            return False
        return True

    def _set_down(self, down: bool) -> None:
        if down != self._down:
            if down:
                self.move_to(self.place)  # a drag goes to what was last hovered over
            self._down = down
            self._send(Kind.MouseButtonPress if down else Kind.MouseButtonRelease)

    def _send(self, kind: QEvent.Type) -> None:
        owner, left, none = self.owner, Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        surface = owner.viewport() if isinstance(owner, QAbstractScrollArea) else owner
        buttons = none if kind == Kind.MouseMove else left, left if self._down else none
        places = self.place, owner.mapToGlobal(self.place)
        QApplication.sendEvent(surface, QMouseEvent(kind, *places, *buttons, Modifier.NoModifier))
