"""What column names usually mean."""

import re

SOURCE = {"source", "from", "origin", "orig", "src", "sender", "exporter"}
TARGET = {"target", "to", "destination", "dest", "dst", "tgt", "trg", "receiver", "recipient",
          "importer"}  # fmt: skip
WEIGHT = {"weight", "weights", "w", "count", "counts", "value", "amount", "frequency", "freq",
          "flow", "volume", "strength", "nij"}  # fmt: skip
TIME = {"time", "timestamp", "ts", "t", "date", "datetime", "year", "month", "week", "day", "hour",
        "period", "epoch", "created", "updated", "at"}  # fmt: skip
ID = {"id", "idx", "index", "key", "code", "unnamed"}


def words(name: str) -> list[str]:
    """A name's words in lower case.

    Examples
    --------
    >>> words("FromNodeId"), words(" edge_weight (kg)")
    (['from', 'node', 'id'], ['edge', 'weight', 'kg'])
    """
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def matching(names: list[str], usual: set[str]) -> list[str]:
    """The names that are one of the `usual` words, or else those that start with one."""
    whole = [name for name in names if "".join(words(name)) in usual]
    return whole or [name for name in names if usual.intersection(words(name)[:1])]


def names_both_ends(fields: list[str]) -> bool:
    """Whether a row reads like a header with a source and a target."""
    return bool(matching(fields, SOURCE) and matching(fields, TARGET))


def is_time(name: str) -> bool:
    """Whether a column is named like a time."""
    return bool(TIME.intersection(words(name))) or words(name) in (["start"], ["end"])


def is_identifier(name: str) -> bool:
    """Whether a column is named like an id or a row number, or has no name."""
    return bool(ID.intersection(words(name))) or bool(re.fullmatch(r"column_\d+", name))


def is_row_number(name: str) -> bool:
    """Whether a column is named like the id of the row itself, which is never a node."""
    return is_identifier(name) and all(
        word in {*ID, "edge", "row", "level", "column", "0"} for word in words(name)
    )
