"""Progress of long work, for whoever listens. By default nobody does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

#: Receives what is being done, and the share of it that is finished if that is known.
Listener = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listen(listener: Listener) -> Iterator[None]:
    """Send progress to `listener` inside the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(stage: str, done: float | None = None) -> None:
    """Say that `stage` is under way."""
    if listener := _listener.get():
        listener(stage, done)


@contextmanager
def part_of(stage: str, done: int, total: int) -> Iterator[None]:
    """Run the block as one of the `total` parts of `stage`, and hide the stages inside it."""
    outer = _listener.get() or (lambda *_: None)

    def inner(name: str, share: float | None) -> None:
        if name == stage:
            outer(stage, (done + (share or 0.0)) / total)

    inner(stage, 0.0)
    with listen(inner):
        yield
