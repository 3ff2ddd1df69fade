"""Tasks on Dask's workers."""

import contextlib
import functools
import pickle
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ..errors import InputError
from ..extras import require
from ..progress import announce
from ..streaming.runner import Runner
from ..streaming.sources import Saved, Source
from ..streaming.store import Place
from ..version import __version__

T = TypeVar("T")
#: Seconds to wait for the first worker.
PATIENCE = 600
#: Shared arguments beyond this many bytes go through a file, and not through the scheduler.
_SMALL = 10**5
_loaded: dict[str, Any] = {}
_lock = threading.Lock()


class DaskRunner(Runner):
    """Tasks pass on only files, so one whose worker dies is simply run again.

    Attributes
    ----------
    memory : int or None
        Half of what the poorest worker has for each thread.
    """

    is_local = False

    def __init__(self, client: Any, scratch: Place) -> None:
        super().__init__(scratch)
        self._client = client
        announce("Waiting for workers")
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise InputError(f"the scheduler has had no worker for {PATIENCE} s") from error
        workers = client.scheduler_info(n_workers=-1)["workers"].values()
        self.width = max(sum(worker["nthreads"] for worker in workers), 1)
        shares = (worker["memory_limit"] // (2 * worker["nthreads"]) for worker in workers)
        self.memory = min(filter(None, shares), default=None)
        self._check_workers()

    def __enter__(self) -> "DaskRunner":
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(Exception):
            self._client.run(_forget, self.scratch.path, on_error="ignore")

    def map(
        self, stage: str, task: Callable[..., T], items: Sequence[Any], *shared: Any
    ) -> Iterator[T]:
        pickled: bytes | Place = pickle.dumps((task, shared), pickle.HIGHEST_PROTOCOL)
        if isinstance(pickled, bytes) and len(pickled) > _SMALL:
            file = self.scratch.fresh("shared")
            with file.fs.open_output_stream(file.path, compression=None) as sink:
                sink.write(pickled)
            pickled = file
        name = stage.lower().replace(" ", "-")
        futures = [self._submit(name, pickled, item) for item in items]
        try:
            for done in range(len(futures)):
                announce(stage, done / len(futures))
                result = futures[done].result()
                futures[done] = None
                yield result
        finally:
            self._client.cancel([future for future in futures if future is not None])

    def _submit(self, name: str, pickled: bytes | Place, item: Any) -> Any:
        # Dask would look for keys of its own among arguments that were not pickled.
        call = functools.partial(_run, pickled, pickle.dumps(item))
        return self._client.submit(call, key=self.scratch.fresh(f"netspine-{name}").name)

    def save(self, frame: Any) -> Source:
        """The partitions of a Dask DataFrame, as files that can be read more than once."""
        announce("Computing the DataFrame")
        save = require("dask").delayed(functools.partial(Saved.of, self.scratch))
        parts = [save(part, number) for number, part in enumerate(frame.to_delayed())]
        pieces = self._client.gather(self._client.compute(parts))
        return Source("the DataFrame", [], pieces, sum(piece.rows for piece in pieces))

    def _check_workers(self) -> None:
        seen = self._client.run(_sees, self.scratch, on_error="return")
        for worker, answer in seen.items():
            if isinstance(answer, OSError | TimeoutError):
                continue  # it is leaving
            if answer != (__version__, True):
                problem = f"needs netspine {__version__} ({answer})"
                if isinstance(answer, tuple) and not answer[1]:
                    problem = (
                        f"cannot see {self.scratch.parent}; use a folder or URL that all share"
                    )
                raise InputError(f"the worker at {worker} {problem}")


def _run(pickled: bytes | Place, item: bytes) -> Any:
    if isinstance(pickled, bytes):
        task, shared = pickle.loads(pickled)
    else:
        with _lock:
            if pickled.path not in _loaded:
                _forget(pickled.parent.path)  # that of the pass before
                with pickled.fs.open_input_stream(pickled.path, compression=None) as stream:
                    _loaded[pickled.path] = pickle.load(stream)
            task, shared = _loaded[pickled.path]
    return task(pickle.loads(item), *shared)


def _forget(folder: str) -> None:
    for path in [path for path in _loaded if path.startswith(folder)]:
        _loaded.pop(path, None)


def _sees(folder: Place) -> tuple[str, bool]:
    return __version__, folder.kind == "Directory" or not folder.is_local
