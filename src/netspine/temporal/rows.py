"""Events and spans: rows with times, as they were recorded."""

from typing import Any

from ..graph.report import counted
from ..io import graph_objects
from .data.binning import carry_out
from .data.conversions import events_to_spans, spans_to_events
from .data.log import Log
from .data.stepping import Stepping, plan, with_unit
from .form import Form
from .snapshots import Snapshots


class Rows(Form):
    """Rows without loops or zero weights. A repeated row is a further observation.

    Attributes
    ----------
    directed : bool
    report : Report
        What was read as what, and what was left out.
    """

    def __init__(self, log: Log) -> None:
        self._log, self._device, self._labels = log, log.device, log.labels
        self.directed, self.report = log.directed, log.report

    @property
    def n_rows(self) -> int:
        """The number of events or spans."""
        return len(self._log)

    @property
    def n_edges(self) -> int:
        """The number of pairs that have a row."""
        return self._log.n_edges

    def to_snapshots(
        self,
        freq: Any = None,
        *,
        origin: Any = None,
        aggregate: str | None = None,
        presence: Any = None,
        times: Any = None,
        unit: str | None = None,
    ) -> Snapshots:
        """Put the rows in steps. The options are those of `network`.

        Without `freq`, events get a step for each distinct time, and spans get one from each
        start or end to the next. Rows that came from snapshots get those steps and that presence.
        """
        stepping = Stepping(freq, origin, aggregate, presence, times)
        return Snapshots(carry_out(plan(with_unit(self._log, unit), stepping), aggregate))

    def to_networkx(self) -> Any:
        """A NetworkX ``MultiGraph`` or ``MultiDiGraph``, with the times as edge attributes."""
        return graph_objects.to_networkx(self._to_multigraph(), multi=True)

    def summary(self) -> str:
        form, (start, end, _) = type(self).__name__.lower(), self._log.when
        text = (
            f"{self._heading(form)}: {counted(self.n_nodes, 'node')}, "
            f"{counted(self.n_edges, 'edge')}, {counted(self.n_rows, form[:-1])}"
        )
        if not self.n_rows:
            return f"{text}."
        end, value = start if end is None else end, self._log.clock.value
        with self._device.active():
            earliest, latest = value(start, int(start.argmin())), value(end, int(end.argmax()))
        return f"{text} from {earliest} to {latest}."

    def _rows(self) -> Log:
        return self._log


class Events(Rows):
    """Rows of time, source, target and weight.

    Examples
    --------
    >>> import netspine as ns
    >>> rows = {"t": [0, 20, 100], "from": ["a"] * 3, "to": ["b"] * 3}
    >>> ns.temporal.network(rows).to_spans(20).to_pandas()
       start  end source target  weight
    0      0   40      a      b       2
    1    100  120      a      b       1
    """

    def to_spans(
        self, duration: Any, *, gap: Any = 0, aggregate: str = "sum", unit: str | None = None
    ) -> "Spans":
        """Let each event last from its time, and join those of a pair that follow each other.

        Parameters
        ----------
        duration : number, str or timedelta
        gap : number, str, timedelta or None
            An event joins a span if it starts no later than this after the span's end. With None,
            none does.
        aggregate : {"sum", "count", "mean", "min", "max"}
            How the weights of joined events are combined.
        unit : str, optional
            As in `network`.
        """
        with self._device.active():
            return Spans(events_to_spans(with_unit(self._log, unit), duration, gap, aggregate))


class Spans(Rows):
    """Rows of start, end, source, target and weight, which cover [start, end).

    A span that ends where it starts is an instant.

    Examples
    --------
    >>> import netspine as ns
    >>> rows = {"start": [5], "end": [20], "from": ["a"], "to": ["b"]}
    >>> ns.temporal.network(rows).to_events(10, origin=0).to_pandas()
       time source target  weight
    0     0      a      b       1
    1    10      a      b       1
    """

    def to_events(self, freq: Any = None, *, origin: Any = None, unit: str | None = None) -> Events:
        """An event at each span's start, or with `freq` at the start of each bin it overlaps."""
        with self._device.active():
            return Events(spans_to_events(with_unit(self._log, unit), freq, origin))
