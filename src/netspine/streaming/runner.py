"""Where tasks run: here, one after another. `netspine.cluster` has the other runner."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..progress import announce, part_of
from .store import Place

T = TypeVar("T")


class Runner:
    """Runs tasks, which may be repeated, and which return little: they keep edges in `scratch`.

    Attributes
    ----------
    width : int
        The number of tasks that can run at once.
    """

    width = 1
    is_local = True

    def __init__(self, scratch: Place) -> None:
        self.scratch = scratch

    def map(
        self, stage: str, task: Callable[..., T], items: Sequence[Any], *shared: Any
    ) -> Iterator[T]:
        """``task(item, *shared)`` for each item, in order."""
        for done, item in enumerate(items):
            with part_of(stage, done, len(items)):
                result = task(item, *shared)
            yield result

    def groups(self, items: Sequence[T], each: int = 1) -> list[Sequence[T]]:
        """Consecutive `items` in `each` group for every task that can run at once."""
        n = min(len(items), 1 if self.is_local else each * self.width)
        return [items[len(items) * i // n : len(items) * (i + 1) // n] for i in range(n)]


def each(stage: str, items: Sequence[T]) -> Iterator[T]:
    """The items of a group, with their progress announced."""
    for done, item in enumerate(items):
        announce(stage, done / len(items))
        yield item
