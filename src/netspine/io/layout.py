"""How a delimited text file is laid out, judged by its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import InputError
from .names import end_pairs, is_time, is_weight
from .numbers import looks_numeric, mostly_numeric

DELIMITERS = "\t;,| "
#: Lines of data that the layout is judged by.
SAMPLE = 60


@dataclass(frozen=True)
class Layout:
    """Where a table starts, and how its rows split.

    Attributes
    ----------
    delimiter
        One character. A space stands for any run of spaces and tabs.
    skip
        The number of lines above the table.
    width
        The number of fields in a row.
    titles
        The fields of those skipped lines that are neither blank nor comments, by line number.
    names_above
        Column names that one of the skipped lines gives, such as the last comment.
    directed
        What a KONECT comment declares.
    padded
        Whether spaces are used in a way that Arrow's parser does not follow.
    quoted
        Whether to heed quotes, which is slower.
    """

    delimiter: str
    skip: int
    width: int
    titles: dict[int, list[str]]
    names_above: list[str] | None
    directed: bool | None
    padded: bool
    quoted: bool


def split(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    """The rows of `lines`, as lists of trimmed fields."""
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
        yield [field.strip() for field in row]


def find_layout(
    lines: Iterator[str], name: str, delimiter: str | None, header: bool | None = None
) -> Layout:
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
    skip = _first_row(rows, header)
    below = [row for number, row in rows.items() if number > skip]
    names_above = None
    if (
        below
        and header is not False
        and all(row[len(rows[skip]) :] == [""] for row in below)
        and end_pairs(rows[skip])
    ):
        names_above = [*rows.pop(skip), ""]  # only the rows of data end with a delimiter
        skip = next(number for number in rows if number > skip)
    elif comments:
        names_above = _commented_header(comments[-1], delimiter, len(rows[skip]), header)
    body = "".join(line for number, line in sample.items() if number >= skip)
    padding = r"\t|  |^ | \r?$" if delimiter == " " else rf'(^|{re.escape(delimiter)}) +"'
    padded = re.search(padding, body, re.MULTILINE) is not None
    konect = re.match(r"%\s*(asym|sym)\b", comments[0]) if comments else None
    return Layout(
        delimiter=delimiter,
        skip=skip,
        width=len(rows[skip]),
        titles={number + 1: row for number, row in rows.items() if number < skip},
        names_above=names_above,
        directed=konect[1] == "asym" if konect else None,
        padded=padded,
        quoted=padded or '"' in body,
    )


def _commented_header(
    comment: str, delimiter: str, width: int, header: bool | None
) -> list[str] | None:
    fields = next(split([comment.lstrip("#% ")], delimiter), [])
    if len(fields) != width or any(map(looks_numeric, fields)):
        return None
    # Prose can have the right number of words or commas, so it takes a sign of names as well.
    telling = end_pairs(fields) or is_weight(fields[-1]) or is_time(fields[-1])
    return fields if header or telling or (delimiter != " " and " " not in comment[2:]) else None


def _sniff(lines: list[str], name: str) -> str:
    undecided = InputError(
        f"{name}: cannot tell what separates the fields; use delimiter= (--delimiter)"
    )
    # A title and a header say little about the rows, so the later lines decide where they can.
    rows = {d: list(split(lines[len(lines) // 2 :], d)) for d in DELIMITERS}
    widths = {d: set(map(len, split_rows)) for d, split_rows in rows.items()}
    steady = {d: max(w) for d, w in widths.items() if len(w) == 1 and max(w) > 1}
    others = [d for d in steady if d != " "]
    if steady.get(" ", 0) > 2 and others and all(steady[d] == 2 for d in others):
        if all(looks_numeric(field) for row in rows[" "] for field in row):
            return " "  # with a tab before the weight, or a decimal comma in it
        if all(looks_numeric(row[-1]) for row in rows[" "]):
            raise undecided
    if "\t" in steady:
        return "\t"
    if len(steady) == 1 and (others or not any(min(widths[d]) > 1 for d in ",;\t")):
        return next(iter(steady))
    import clevercsv

    start = "".join(line for line in lines if len(line) < 100_000)
    dialect = clevercsv.Sniffer().sniff(start, delimiters=list(DELIMITERS))
    if dialect is None or not dialect.delimiter:
        raise undecided
    return str(dialect.delimiter)


def _first_row(rows: dict[int, list[str]], header: bool | None) -> int:
    """The line of the header, or of the first edge."""
    width = Counter(len(row) for row in reversed(rows.values())).most_common(1)[0][0]
    full = [n for n, row in rows.items() if len(row) == width and sum(map(bool, row)) > 1]
    headers = [
        n for n, row in rows.items() if end_pairs(row) and not any(map(looks_numeric, row[:2]))
    ]
    if not full or (headers and headers[0] < full[0] and full[0] not in headers):
        return next(iter(headers or rows))
    if headers and headers[0] in full and header is not False:
        # Rows as wide as the table are titles only if they and the header lack its numbers.
        below = [rows[n] for n in full if n > headers[0]]
        numeric = [c for c in range(width) if mostly_numeric([row[c] for row in below])]
        above = [rows[n] for n in full if n <= headers[0]]
        if numeric and not any(all(looks_numeric(row[c]) for c in numeric) for row in above):
            return headers[0]
    return full[0]
