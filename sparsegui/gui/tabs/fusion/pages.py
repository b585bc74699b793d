"""The ways to look at a fused result. Those that do not suit it are not offered."""

from PySide6.QtWidgets import QWidget

from sparsegui.gui.tabs.fusion.height import HeightPage
from sparsegui.gui.tabs.fusion.methods import MethodsPage
from sparsegui.gui.tabs.fusion.pictures import FusionPictures
from sparsegui.gui.tabs.fusion.retouching import RetouchPage
from sparsegui.gui.tabs.fusion.tasks import Fused
from sparsegui.gui.tabs.fusion.temperatures import TemperaturePage
from sparsegui.gui.widgets.layout import Pages, scrolling


class FusionPages(Pages):
    def __init__(
        self,
        pictures: FusionPictures,
        methods: MethodsPage,
        retouch: RetouchPage,
        heights: HeightPage,
        temperatures: TemperaturePage,
    ) -> None:
        self._methods, self._plain = scrolling(methods), (pictures, pictures.split_page)
        self._retouch, self._heights, self._temperatures = retouch, heights, temperatures
        titles = "Result", "Split", "Methods", "Retouch", "Height", "Temperatures"
        pages = *self._plain, self._methods, retouch, heights, temperatures
        super().__init__(dict(zip(titles, pages, strict=True)))
        for page in pages[2:]:  # they have the evidence's room, so must not ask for both
            page.setMinimumSize(1, 1)

    @property
    def has_evidence_beside(self) -> bool:
        return self.currentWidget() in self._plain

    def offer_for(self, fused: Fused | None) -> None:
        self._offer(self._retouch, fused is not None)
        self._offer(self._heights, bool(fused and fused.has_depth))
        self._offer(self._temperatures, bool(fused and fused.thermogram))

    def offer_methods(self, compared: bool) -> None:
        self._offer(self._methods, compared)
        if compared:
            self.setCurrentWidget(self._methods)

    def _offer(self, page: QWidget, offered: bool) -> None:
        if not offered and self.currentWidget() is page:
            self.setCurrentIndex(0)
        self.setTabVisible(self.indexOf(page), offered)
