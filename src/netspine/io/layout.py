"""How a delimited text file is laid out, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import InputError
from .names import names_both_ends
from .numbers import looks_numeric

DELIMITERS = "\t;,| "
#: Lines of data that the layout is judged by.
SAMPLE = 60


@dataclass(frozen=True)
class Layout:
    """
    Attributes
    ----------
    delimiter
        One character. A space stands for any run of spaces and tabs.
    skip
        The number of lines above the table.
    width
        The number of fields in a row.
    titles
        The line numbers of those skipped lines that are neither blank nor comments.
    commented_header
        Column names that the last comment gives.
    directed
        What a KONECT comment declares.
    padded
        Whether spaces are used in a way that Arrow's parser does not follow.
    """

    delimiter: str
    skip: int
    width: int
    titles: tuple[int, ...]
    commented_header: list[str] | None
    directed: bool | None
    padded: bool


def split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    """The rows of `lines`, as lists of trimmed fields."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield [field.strip() for field in row]


def find_layout(lines: Iterator[str], name: str, delimiter: str | None) -> Layout:
    """Read as many of `lines` as it takes to know the layout."""
    comments: list[str] = []
    sample: dict[int, str] = {}
    for number, line in enumerate(lines):
        if "\0" in line:
            raise InputError(
                f"{name} is not text in this encoding; name it with encoding= (--encoding)"
            )
        if not sample and line.lstrip().startswith(("#", "%")):
            comments.append(line.strip())
        elif line.strip(DELIMITERS + '"\r\n'):
            sample[number] = line
        if len(sample) == SAMPLE:
            break
    if not sample:
        raise InputError(f"{name} has no rows")
    delimiter = delimiter or _sniff(list(sample.values()), name)
    rows = {number: next(split([line], delimiter)) for number, line in sample.items()}
    skip = _first_row(rows)
    width = len(rows[skip])
    body = "".join(line for number, line in sample.items() if number >= skip)
    padding = r"\t|  |^ | \r?$" if delimiter == " " else rf'(^|{re.escape(delimiter)}) +"'
    last = next(split([comments[-1].lstrip("#% ")], delimiter), []) if comments else []
    konect = re.match(r"%\s*(asym|sym)\b", comments[0]) if comments else None
    return Layout(
        delimiter=delimiter,
        skip=skip,
        width=width,
        titles=tuple(number + 1 for number in rows if number < skip),
        commented_header=last if len(last) == width and names_both_ends(last) else None,
        directed=konect[1] == "asym" if konect else None,
        padded=re.search(padding, body, re.MULTILINE) is not None,
    )


def _sniff(lines: list[str], name: str) -> str:
    # A title and a header say little about the rows, so they only help to break a tie.
    widths = {d: [len(row) for row in split(lines, d)] for d in DELIMITERS}
    rows = max(len(lines) // 2, 1)
    steady = [d for d, w in widths.items() if w[-1] > 1 and len(set(w[-rows:])) == 1]
    if len(steady) == 1 and not (
        steady == [" "] and any(min(widths[d][-rows:]) > 1 for d in ",;\t")
    ):
        return steady[0]
    import clevercsv

    dialect = clevercsv.Sniffer().sniff("".join(lines), delimiters=list(DELIMITERS))
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"{name}: cannot tell what separates the fields; use delimiter= (--delimiter)"
        )
    return str(dialect.delimiter)


def _first_row(rows: dict[int, list[str]]) -> int:
    """The line of the header, or of the first edge."""
    width = Counter(len(row) for row in reversed(rows.values())).most_common(1)[0][0]
    full = [n for n, row in rows.items() if len(row) == width and sum(map(bool, row)) > 1]
    for number, row in rows.items():
        if names_both_ends(row) and not any(map(looks_numeric, row[:2])):
            if len(row) == width or not full or not names_both_ends(rows[full[0]]):
                return number
        elif number in full and all(row) and any(map(looks_numeric, row)):
            break  # an edge, so no header follows
    return full[0] if full else next(iter(rows))
