"""Squared extrapolation, for where expectation-maximisation creeps along a ridge.

It is the scheme S3 of Varadhan and Roland, Scand. J. Stat. 35, 335 (2008). It works on the angles
whose squared sines are the probabilities, so that no leap leaves their range.
"""

import numpy as np

#: The longest leap grows by this factor when it is reached, and shrinks by it when one fails.
GROWTH = 4.0


class Leaps:
    """Proposes where a slowly converging sequence of probabilities is heading."""

    def __init__(self) -> None:
        self._recent: list[list[float]] = []
        self._longest = self._last = GROWTH

    def propose(self, values: dict[str, float], free: tuple[str, ...]) -> dict[str, float] | None:
        """Note the result of an update, and leap from every third."""
        self._recent.append([values[name] for name in free])
        if len(self._recent) < 3:
            return None
        x0, x1, x2 = np.arcsin(np.sqrt(self._recent))
        self._recent = []
        move, bend = x1 - x0, x2 - 2 * x1 + x0
        if not 0 < bend @ bend < move @ move:
            return None
        length = min(np.sqrt((move @ move) / (bend @ bend)), self._longest)
        if length == self._longest:
            self._longest *= GROWTH
        self._last = length
        target = np.sin(x0 + 2 * length * move + length**2 * bend) ** 2
        return values | dict(zip(free, target.tolist(), strict=True))

    def failed(self) -> None:
        """Note that the last leap went too far."""
        self._longest = max(self._last / GROWTH, 2.0)
