"""Writing a Matplotlib figure, whole or not at all."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from .writers import replacing, writing

_SUFFIXES = (".png", ".svg", ".pdf")


def check_figure_destination(path: Path) -> None:
    """Refuse a destination that cannot be written, before any work is done."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot tell the format of {path}: end it with {', '.join(_SUFFIXES)}")
    if not path.absolute().parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")


def write_figure(figure: Any, path: Path) -> None:
    with writing(path), replacing(path) as stream:
        figure.savefig(stream, format=path.suffix[1:].lower(), dpi=150)
