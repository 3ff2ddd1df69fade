"""How a limit on memory is shared out."""

import re
from dataclasses import dataclass
from numbers import Real

from ..backend.cpu import CPU
from ..backend.memory import memory_bytes
from ..errors import InputError

#: What Python, its libraries and their caches take before any data.
BASE = 400 * 10**6
SMALLEST_LIMIT = 10**5
#: Larger partitions are no quicker.
LARGEST_PARTITION = 1 << 22


@dataclass(frozen=True)
class Budget:
    """Tables of nodes get 60% of what the libraries leave, and the rows at hand the rest."""

    limit: int

    @classmethod
    def of(cls, limit: object) -> "Budget":
        """From bytes, or text such as "2GB" (2e9) or "512MiB"; by default half of the memory.

        Examples
        --------
        >>> Budget.of("1.5 GB").limit, Budget.of("2MiB").limit
        (1500000000, 2097152)
        """
        size = memory_bytes(CPU) / 2 if limit is None else limit
        if match := re.fullmatch(
            r"(?i)\s*(\d+\.?\d*(?:e\d+)?)\s*(?:([kmgt])(i?))?b?\s*", str(size)
        ):
            power = "_kmgt".index((match[2] or "_").lower())
            size = float(match[1]) * (1024 if match[3] else 1000) ** power
        if not isinstance(size, Real) or not SMALLEST_LIMIT <= float(size) < 2**63:
            raise InputError(
                f"memory_limit must be a size such as '2GB', from 100kB; got {limit!r}"
            )
        return cls(int(float(size)))

    @property
    def work(self) -> int:
        return max(self.limit - BASE, self.limit // 4)

    @property
    def for_nodes(self) -> int:
        return max(self.work * 6 // 10, 10**7)

    def rows(self, row_bytes: float) -> int:
        """How many rows of this size a task may work on at once."""
        return min(max(int(0.25 * self.work / (64 + 4 * row_bytes)), 16), LARGEST_PARTITION)

    def check_nodes(self, n_bytes: int, n_nodes: str) -> None:
        if n_bytes > self.for_nodes:
            raise InputError(
                f"the tables of {n_nodes} nodes need {n_bytes / 1e6:,.0f} MB, and only edges are "
                f"streamed. {self._raise_to(n_bytes / 0.6)}"
            )

    def check_partition(self, n_bytes: float, cause: str) -> None:
        if 4 * n_bytes > max(self.work, 10**8):
            raise InputError(f"{cause} take {n_bytes / 1e6:,.0f} MB. {self._raise_to(4 * n_bytes)}")

    def _raise_to(self, work: float) -> str:
        gigabytes = -(-int(work + BASE) // 10**8) / 10
        return f"Raise memory_limit (--memory-limit) to {gigabytes:g}GB or more"
