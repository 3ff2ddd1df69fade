"""How a run ended: its status, exit code and message."""

import errno
from collections.abc import Iterator
from typing import NamedTuple

from ..errors import InputError
from .signals import Stopped

#: Faults of the machine. The same command may well work later, so they are not bad input.
_FAULTS = ("ENOSPC", "EDQUOT", "EFBIG", "EIO", "ENOMEM")


class Outcome(NamedTuple):
    """`expected` is whether the message says enough, without a traceback."""

    status: str
    exit_code: int | None
    message: str | None = None
    expected: bool = True


RUNNING, OK = Outcome("running", None), Outcome("ok", 0)


def outcome_of(error: BaseException) -> Outcome:
    """The outcome of a run that ends with `error`."""
    for cause in _causes(error):  # a library may wrap a signal's exception in one of its own
        if isinstance(cause, Stopped):
            return Outcome("stopped", 128 + cause.signal, f"stopped by {cause.signal.name}")
    if isinstance(error, InputError) and not any(map(_is_fault, _causes(error))):
        return Outcome("bad_input", 2, str(error))
    if isinstance(error, MemoryError):
        return Outcome("failed", 1, f"the network does not fit in memory. {error}".strip())
    if isinstance(error, InputError | OSError):
        return Outcome("failed", 1, str(error))
    return Outcome("failed", 1, f"{type(error).__name__}: {error}", expected=False)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _is_fault(error: BaseException) -> bool:
    return isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in _FAULTS
