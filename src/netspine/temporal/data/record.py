"""How snapshots were made, for a methods paragraph."""

from dataclasses import dataclass
from typing import Any

from ...graph.report import counted

#: What each aggregate makes of a pair's rows.
WEIGHTS = {
    "sum": "the sum of its rows' weights",
    "count": "the number of its rows",
    "mean": "the mean of its rows' weights",
    "min": "the smallest of its rows' weights",
    "max": "the largest of its rows' weights",
    "duration": "the time that its spans covered",
}
_PRESENT = {
    "lifetime": "from its first active step to its last",
    "active": "only at the steps at which it was active",
    "always": "at every step",
    "table": "at the steps listed for it in a table",
    "snapshots": "wherever a snapshot held it",
}


@dataclass(frozen=True)
class Record:
    """The choices that made some snapshots.

    Attributes
    ----------
    form : {"events", "spans", "snapshots"}
        The input.
    freq : str or None
        The length of a step as it was given, or None if the steps are not bins.
    origin
        A time at which a bin starts: the one given, or else the first.
    aggregate, presence : str
        How a pair's rows in a step were combined, and the rule of `Presence`.
    earlier, filters
        Sentences on what was done before these steps were made, and on what was left out since.

    Examples
    --------
    >>> print(*Record("events", "15min", 0, "sum", "always", 96).sentences(), sep="\\n")
    The events were binned into 96 steps (frequency 15min, origin 0), empty ones included.
    A pair's weight at a step was the sum of its rows' weights.
    A node counted as present at every step.
    """

    form: str
    freq: str | None
    origin: Any
    aggregate: str
    presence: str
    n_steps: int
    earlier: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()

    @property
    def is_plain(self) -> bool:
        """Whether the snapshots are just as they were given."""
        return self._as_given and not self.earlier and not self.filters

    @property
    def _as_given(self) -> bool:
        return self.form == "snapshots" and self.freq is None and self.aggregate == "sum"

    def sentences(self) -> list[str]:
        """What was done, in the past tense."""
        steps = counted(self.n_steps, "step")
        if self.freq is not None:
            made = (
                f"The {self.form} were binned into {steps} (frequency {self.freq}, origin "
                f"{self.origin}), empty ones included."
            )
        elif self.form == "snapshots":
            made = f"The network was given as {counted(self.n_steps, 'snapshot')}."
        else:
            made = f"The {self.form} were not binned: their distinct times gave {steps}."
        weighed = f"A pair's weight at a step was {WEIGHTS[self.aggregate]}."
        present = f"A node counted as present {_PRESENT[self.presence]}."
        return [*self.earlier, made, *[weighed] * (not self._as_given), present, *self.filters]
