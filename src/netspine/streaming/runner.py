"""Where tasks run: in this process. `netspine.cluster` has the other runner."""

import collections
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
        if len(items) == 1:
            with part_of(stage, 0, 1):
                result = task(items[0], *shared)
            yield result
            return
        # Two at a time, so that one computes while the other waits for the disk.
        with ThreadPoolExecutor(2) as threads:
            started = collections.deque(threads.submit(task, item, *shared) for item in items[:2])
            for done in range(len(items)):
                announce(stage, done / len(items))
                result = started.popleft().result()
                started += (
                    threads.submit(task, item, *shared) for item in items[done + 2 : done + 3]
                )
                yield result

    def groups(self, items: Sequence[T], each: int = 1) -> list[Sequence[T]]:
        """Consecutive `items` in `each` group for every task that can run at once."""
        n = min(len(items), 1 if self.is_local else each * self.width)
        return [items[len(items) * i // n : len(items) * (i + 1) // n] for i in range(n)]


def each(
    stage: str, items: Sequence[Any], load: Callable[[Any], Any] | None = None
) -> Iterator[Any]:
    """The items of a group, or what `load` makes of each ahead of time, with their progress."""
    for done, item in enumerate(ahead(map(load, items)) if load else items):
        announce(stage, done / len(items))
        yield item


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The `items`, each of which is made on another thread while the one before is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
