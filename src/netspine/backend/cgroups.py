"""The limits that containers and batch schedulers set through Linux's control groups."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

_PROCESS = Path("/proc/self")


@functools.cache
def cpu_quota() -> float | None:
    """The cores' worth of time that this process may use, if that is limited."""
    v2 = _settings("cpu", "cpu.max")
    v1 = _settings("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min((quota / period for quota, period in (*v2, *v1)), default=None)


def memory_limit() -> int | None:
    """The bytes that this process may use, if they are limited."""
    # Above memory.high a job is not killed, but slowed to a crawl.
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    return min((limit for name in names for (limit,) in _settings("memory", name)), default=None)


def _settings(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each group that sets them. "max" and -1 set nothing."""
    for group in _groups(controller):
        words = [word for name in names for word in _read(group / name).split()]
        if words and all(word.isdecimal() for word in words):
            yield [int(word) for word in words]


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those around it, whose limits bind it too."""
    for line in _read(_PROCESS / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        for root, folder in _mounts(controller if controllers else None):
            yield folder
            with contextlib.suppress(ValueError):  # a container may see only a part of the tree
                for name in PurePosixPath(path).relative_to(root).parts:
                    yield (folder := folder / name)


def _mounts(controller: str | None) -> Iterator[tuple[str, Path]]:
    """Which group is mounted where: for a controller of version 1, or for None, of version 2."""
    for line in _read(_PROCESS / "mountinfo").splitlines():
        place, _, system = (part.split() for part in line.partition(" - "))
        if system[:1] == ["cgroup" if controller else "cgroup2"] and (
            controller is None or controller in system[-1].split(",")
        ):
            yield place[3], Path(place[4])


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="surrogateescape")
    except OSError:  # as on macOS and Windows
        return ""
