"""A report as HTML with its pictures, ready to be printed. All text given to it stays text."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sparsegui.arrays import Array, Colour
from sparsegui.files.provenance import Provenance
from sparsegui.tables import Table, is_text, shown

PAGE_WIDTH = 660  # in the HTML's pixels, at 96 an inch
CELL = "padding-left: 6px; padding-right: 6px"
FIGURE_ROOM, LOGO_ROOM = (PAGE_WIDTH / 2 - 6, 245), (180, 64)


@dataclass(frozen=True)
class Lettering:
    """Text that the printer sets on a figure, so many pixels `tall`, with its middle at x and y."""

    text: str
    x: float
    y: float
    tall: int
    colour: Colour = (0, 0, 0)
    plate: Colour | None = None


@dataclass(frozen=True)
class Figure:
    pixels: Array  # 8-bit RGB
    lettering: Sequence[Lettering] = ()


class Report:
    """The HTML names the `figures` by their place in the list. The `footer` is on every page."""

    def __init__(
        self, title: str, provenance: Provenance, lab: str = "", logo: Array | None = None
    ) -> None:
        self.title, self.provenance, self.footer = title, provenance, ""
        self.figures: list[Figure] = []
        words = f"<h1>{html.escape(title)}</h1>"
        words = f"<p><big><b>{html.escape(lab)}</b></big></p>{words}" if lab else words
        mark = "" if logo is None else self._image(Figure(logo), *LOGO_ROOM)
        self._parts = [
            f'<table width="100%"><tr><td>{words}</td><td align="right">{mark}</td></tr></table>'
        ]

    @property
    def html(self) -> str:
        return "\n".join(self._parts)

    def heading(self, text: str, new_page: bool = False) -> None:
        style = ' style="page-break-before: always"' if new_page else ""
        self._parts.append(f"<h2{style}>{html.escape(text)}</h2>")

    def paragraphs(self, *texts: str) -> None:
        self._parts += [f"<p>{html.escape(text)}</p>" for text in texts if text]

    def verdict(self, text: str) -> None:
        if text:
            self._parts.append(f"<p><big><b>{html.escape(text)}</b></big></p>")

    def facts(self, entries: Mapping[str, str]) -> None:
        """Two to a line. One that is empty can be filled in by hand."""
        cell = '<td width="12%" style="color: #555555">{}</td><td width="38%"><b>{}</b></td>'
        cells = [cell.format(*map(html.escape, each)) for each in entries.items()]
        rows = (f"<tr>{''.join(cells[at : at + 2])}</tr>" for at in range(0, len(cells), 2))
        self._parts.append(f'<table width="100%" cellpadding="2">{"".join(rows)}</table>')

    def signatures(self, about: str, *roles: str) -> None:
        """One paragraph, whose lines the printer keeps on one page."""
        line = f"{'_' * 34} &nbsp; Date {'_' * 14}"
        lines = (f"<br><br>{line} &nbsp; {html.escape(role)}" for role in roles)
        self._parts.append(f"<p>{'<br>'.join([html.escape(about), *lines])}</p>")

    def table(self, table: Table) -> None:
        texts = (any(is_text(row[at]) for row in table.rows) for at in range(len(table.header)))
        sides = ["left" if each else "right" for each in texts]
        head = "".join(
            f'<th align="{side}" bgcolor="#eeeeee" style="{CELL}">{html.escape(title)}</th>'
            for title, side in zip(table.header, sides, strict=True)
        )
        rows = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
        self._parts.append(
            '<table width="100%" border="1" cellpadding="3" style="border-collapse: collapse; '
            'margin-top: 8px; margin-bottom: 8px; border-color: #bbbbbb; font-size: 8pt">'
            f"<thead><tr>{head}</tr></thead>{rows}</table>"
        )

    def figure(
        self, figures: Sequence[Figure], caption: str, legend: Iterable[tuple[str, Colour]] = ()
    ) -> None:
        """Side by side, each within half the page's width and a third of its height."""
        tags = [self._image(each, *FIGURE_ROOM) for each in figures]
        # One paragraph, whose lines the printer keeps on one page.
        self._parts.append(
            f"<p>{'&nbsp;'.join(tags)}<br>{html.escape(caption)} &nbsp;{swatches(legend)}</p>"
        )

    def _image(self, figure: Figure, widest: float, tallest: float) -> str:
        height, width = figure.pixels.shape[:2]
        zoom = min(widest / width, tallest / height)
        self.figures.append(figure)
        size = f'width="{max(1, width * zoom):.0f}" height="{max(1, height * zoom):.0f}"'
        return f'<img src="{len(self.figures) - 1}" {size}>'


def swatches(entries: Iterable[tuple[str, Colour]]) -> str:
    swatch = '<span style="color: rgb{}">■</span>&nbsp;{}'
    return " &nbsp;".join(swatch.format(rgb, html.escape(name)) for name, rgb in entries)


def _cell(cell: object) -> str:
    unbroken = "; white-space: nowrap" if len(shown(cell)) < 24 else ""
    side = "left" if is_text(cell) else "right"
    return f'<td align="{side}" style="{CELL}{unbroken}">{html.escape(shown(cell))}</td>'
