"""Showing rows in a terminal, in a notebook and to pandas."""

from __future__ import annotations

from html import escape
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

    import pandas

_MOST_SHOWN = 60


def frame_of(table: Iterator[tuple[object, ...]]) -> pandas.DataFrame:
    import pandas

    titles, *rows = table
    return pandas.DataFrame(rows, columns=[str(title) for title in titles])


class Table:
    """Whatever has `_rows`, the first of which holds the titles."""

    def _rows(self) -> Iterator[tuple[object, ...]]:
        raise NotImplementedError

    def _caption(self) -> str:
        raise NotImplementedError

    def to_frame(self) -> pandas.DataFrame:
        """Every row, at full precision. It needs pandas."""
        return frame_of(self._rows())

    def _cells(self) -> list[list[str]]:
        rows = list(islice(self._rows(), _MOST_SHOWN + 2))
        if len(rows) > _MOST_SHOWN + 1:
            rows[-1] = ("...",) * len(rows[0])
        return [[f"{x:.6g}" if isinstance(x, float) else str(x) for x in row] for row in rows]

    def __repr__(self) -> str:
        cells = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
        return "\n".join([*lines, self._caption()])

    def _repr_html_(self) -> str:
        def row(tag: str, cells: list[str]) -> str:
            return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        titles, *rows = self._cells()
        body = "".join(row("td", cells) for cells in rows)
        caption = f"<caption>{escape(self._caption())}</caption>"
        return f"<table>{caption}<thead>{row('th', titles)}</thead><tbody>{body}</tbody></table>"
