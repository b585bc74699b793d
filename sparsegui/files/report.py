"""A report as HTML with its pictures, ready to be printed. All text given to it stays text."""

import html
from collections.abc import Iterable, Sequence

from sparsegui.arrays import Array, Colour
from sparsegui.files.provenance import Provenance
from sparsegui.tables import Table, shown

PAGE_WIDTH = 660  # in the HTML's pixels, at 96 an inch


class Report:
    """`pictures` are 8-bit RGB; the HTML names them by their place in the list."""

    def __init__(self, title: str, provenance: Provenance) -> None:
        self.title, self.provenance = title, provenance
        self.pictures: list[Array] = []
        self._parts = [f"<h1>{html.escape(title)}</h1>"]

    @property
    def html(self) -> str:
        return "\n".join(self._parts)

    def heading(self, text: str, new_page: bool = False) -> None:
        style = ' style="page-break-before: always"' if new_page else ""
        self._parts.append(f"<h2{style}>{html.escape(text)}</h2>")

    def paragraphs(self, *texts: str) -> None:
        self._parts += [f"<p>{html.escape(text)}</p>" for text in texts if text]

    def legend(self, entries: Iterable[tuple[str, Colour]]) -> None:
        self._parts.append(f"<p>{swatches(entries)}</p>")

    def table(self, table: Table) -> None:
        head = "".join(f'<th bgcolor="#eeeeee">{html.escape(each)}</th>' for each in table.header)
        rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
        self._parts.append(
            '<table border="1" cellpadding="3" style="border-collapse: collapse; margin-top: 8px; '
            f'border-color: #bbbbbb; font-size: 8pt"><thead><tr>{head}</tr></thead>{rows}</table>'
        )

    def figure(self, pictures: Sequence[Array], caption: str) -> None:
        """Side by side, each within half the page's width and a third of its height."""
        tags = []
        for picture in pictures:
            height, width = picture.shape[:2]
            zoom = min((PAGE_WIDTH / 2 - 6) / width, 245 / height)
            tags.append(
                f'<img src="{len(self.pictures)}" width="{width * zoom:.0f}" '
                f'height="{height * zoom:.0f}">'
            )
            self.pictures.append(picture)
        # One paragraph, whose lines the printer keeps on one page.
        self._parts.append(f"<p>{'&nbsp;'.join(tags)}<br>{html.escape(caption)}</p>")


def swatches(entries: Iterable[tuple[str, Colour]]) -> str:
    swatch = '<span style="color: rgb{}">■</span>&nbsp;{}'
    return " &nbsp;".join(swatch.format(rgb, html.escape(name)) for name, rgb in entries)


def _cell(cell: object) -> str:
    unbroken = ' style="white-space: nowrap"' if len(shown(cell)) < 24 else ""
    side = "left" if isinstance(cell, str) else "right"
    return f'<td align="{side}"{unbroken}>{html.escape(shown(cell))}</td>'
