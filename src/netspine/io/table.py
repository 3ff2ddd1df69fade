"""What every reader returns: named columns, before any of them is taken for a source or weight."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import InputError

#: An Arrow chunked array, or a NumPy or CuPy array of numbers.
Column: TypeAlias = Any


def _row_by_position(row: int) -> str:
    return f"row {row} (counting from 0)"


@dataclass(frozen=True)
class Origin:
    """Where rows came from, for messages."""

    name: str
    files: tuple[Path, ...] = ()
    locate: Callable[[int], str] = _row_by_position

    def error(self, row: int, problem: str) -> InputError:
        """An error about one row."""
        return InputError(f"{self.name}, {self.locate(row)}: {problem}")


@dataclass(frozen=True)
class Table:
    """Columns as they were read.

    Attributes
    ----------
    named
        Whether the names are the user's, and not made up for a file without a header.
    directed
        What the file or object declares, if anything.
    from_text
        Whether every column holds the text of a file, still to be given a type.
    delimiter
        What separated the fields of that file.
    notes
        What the user should know about how it was read.
    """

    columns: dict[str, Column]
    origin: Origin
    named: bool = True
    directed: bool | None = None
    from_text: bool = False
    delimiter: str | None = None
    notes: tuple[str, ...] = ()


def unique_names(names: Iterable[object]) -> list[str]:
    """Column names as text: a blank one is named for its position, and repeats are numbered."""
    result: dict[str, None] = {}
    for position, given in enumerate(names):
        name = stem = str(given).strip() or f"column_{position}"
        count = 1
        while name in result:
            count += 1
            name = f"{stem}_{count}"
        result[name] = None
    return list(result)
