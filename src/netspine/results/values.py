"""The per-edge values that scores and backbones both carry."""

import math

from ..backend import Array, Device
from .provenance import Scoring


class EdgeValues:
    """Access to a method's values: arrays on the device, in the order of the edges."""

    scoring: Scoring
    _values: dict[str, Array]
    _device: Device

    @property
    def log_pvalue(self) -> Array:
        """The natural logarithms of the p-values, which rank edges far beyond 1e-308."""
        return self._value("log_pvalue")

    @property
    def pvalue(self) -> Array:
        """The p-values. Those below 5e-324 are 0 here; see `log_pvalue`."""
        with self._device.active():
            return self._device.xp.exp(self.log_pvalue)

    @property
    def score(self) -> Array:
        """The values of a method without p-values. More is better."""
        return self._value("score")

    @property
    def sdev(self) -> Array:
        """The standard deviations of the scores, for the methods that give them."""
        return self._value("sdev")

    def _value(self, name: str) -> Array:
        if name not in self._values:
            available = " and ".join(self._values)
            raise AttributeError(f"the {self.scoring} has no {name}; it gives {available}")
        return self._values[name]

    def _value_columns(self) -> dict[str, Array]:
        columns = {"pvalue": self.pvalue, **self._values} if self._has_pvalues else self._values
        return columns | self.scoring.derived(columns) if self.scoring.derived else columns

    @property
    def _has_pvalues(self) -> bool:
        return "log_pvalue" in self._values


def format_pvalue(log_p: float) -> str:
    """A p-value to three digits, however small.

    Examples
    --------
    >>> format_pvalue(math.log(9 / 169)), format_pvalue(-10_000.0)
    ('0.0533', '1.14e-4343')
    """
    if log_p > -700 or log_p == -math.inf:
        return f"{math.exp(log_p):.3g}"
    exponent, fraction = divmod(log_p / math.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:.0f}"
