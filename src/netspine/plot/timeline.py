"""Edges against time, as a heat map under a line."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..backend import Array
from ..extras import require

#: Beyond this many steps, neighbours share a column, which shows their largest value.
MOST_COLUMNS = 600
_LONGEST_LABEL = 32
_BLANK, _INK = "#ececec", "#1f4e79"


class Cells(NamedTuple):
    """The `value` of some rows at some steps, called `name`, with the range of their colours."""

    row: Array
    step: Array
    value: Array
    name: str
    limits: tuple[float, float]


def timeline(
    cells: Cells, rows: Sequence[str], line: Array, *, line_name: str, title: str,
    time_of: Callable[[int], str],
) -> Any:  # fmt: skip
    """A Matplotlib figure. `line` has a value for each step; cells without a value are grey."""
    plt, n_steps = require("matplotlib.pyplot"), len(line)
    width = -(-n_steps // MOST_COLUMNS)
    image = np.full((max(len(rows), 1), -(-n_steps // width)), np.nan)
    np.fmax.at(image, (cells.row, cells.step // width), cells.value)

    height = max(0.17 * len(rows), 1.2)
    figure, (above, below) = plt.subplots(
        2, sharex=True, figsize=(10, height + 2.4), height_ratios=(1, height), layout="constrained"
    )
    above.stairs(line, np.arange(n_steps + 1) - 0.5, fill=True, color=_INK)
    above.set_ylabel(line_name)
    above.set_title(title, loc="left")
    above.yaxis.get_major_locator().set_params(integer=True)
    above.spines[["top", "right"]].set_visible(False)

    shown = below.imshow(
        image, aspect="auto", interpolation="nearest", vmin=cells.limits[0], vmax=cells.limits[1],
        cmap=plt.get_cmap("YlGnBu").with_extremes(bad=_BLANK),
        extent=(-0.5, image.shape[1] * width - 0.5, len(image) - 0.5, -0.5),
    )  # fmt: skip
    figure.colorbar(shown, ax=below, label=cells.name, pad=0.01, aspect=max(8 * height, 10))
    below.set_yticks(range(len(rows)), map(_shortened, rows), fontsize=8, parse_math=False)
    ticks = np.unique(np.linspace(0, n_steps - 1, 6).round().astype(int))
    below.set_xticks(ticks, [time_of(int(step)) for step in ticks], fontsize=8)
    below.set_xlim(-0.5, n_steps - 0.5)
    below.set_xlabel("Time" + f" (each column shows the largest of {width:,} steps)" * (width > 1))
    return figure


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
