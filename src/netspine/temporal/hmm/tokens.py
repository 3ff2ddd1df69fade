"""An edge's steps as a few *tokens*, so that the work follows the observations and not the steps.

A token is a gap of steps that are all misses or all unknown, and then one step of any symbol. Its
int32 is ``4 * row + symbol``, and `row` names the gap in the tables of `gaps`.
"""

from typing import NamedTuple

import numpy as np

from ...backend import Array
from ...backend.dialect import first, index, kernel, stride, to_bits
from ...backend.hashing import mix
from ..core.eligibility import eligible_runs
from ..snapshots import Snapshots

#: The symbols: eligible with a flag of 0, not eligible, and a flag of 1 or a p-value.
MISS, UNKNOWN, HIT = 0, 1, 2
#: Tokens have any length up to this, and above it only powers of two.
SHORT = 4096


class Evidence(NamedTuple):
    """Whether each observation is a `hit`, and its `log_p` unless that array is empty."""

    snapshots: Snapshots
    hit: Array
    log_p: Array


class Tokens(NamedTuple):
    """Sequence i starts at ``code[begin[i]]``, and has ``offsets[i + 1] - offsets[i]`` tokens.

    `log_p` is empty, or has an entry for each of `code`, which is 0 unless that is a hit.
    """

    code: Array
    log_p: Array
    begin: Array
    offsets: Array

    def part(self, part: slice) -> "Tokens":
        offsets = self.offsets[part.start : part.stop + 1]
        return Tokens(self.code, self.log_p, self.begin[part], offsets - offsets[0])


def measure(evidence: Evidence, edges: Array, margin: int = 0) -> tuple[Array, Array]:
    """The number of tokens of each edge, and a key that equal sequences share.

    The first and the last `margin` misses of every gap get tokens of their own.
    """
    xp = evidence.snapshots._device.xp
    size, key = (xp.empty(len(edges), dtype=np.int64) for _ in range(2))
    _encode_all(evidence, edges, margin, size, key, xp.empty(0, np.int32), xp.empty(0, np.float64))
    return size, key


def encode(evidence: Evidence, edges: Array, offsets: Array, margin: int = 0) -> Tokens:
    """The tokens of the edges, given the running total of the sizes from `measure`."""
    xp, offsets = evidence.snapshots._device.xp, offsets - offsets[0]
    code = xp.empty(int(offsets[-1]), dtype=np.int32)
    log_p = xp.zeros(len(code) if len(evidence.log_p) else 0, dtype=np.float64)
    _encode_all(evidence, edges, margin, offsets, offsets, code, log_p)
    return Tokens(code, log_p, offsets[:-1], offsets)


def _encode_all(
    evidence: Evidence, edges: Array, margin: int, size: Array, key: Array, *out: Array
) -> None:
    snapshots, done = evidence.snapshots, 0
    seen = snapshots.offsets, snapshots.step, evidence.hit, evidence.log_p
    cost = 16 + 4 * snapshots.n_observations / max(snapshots.n_edges, 1)
    for runs in eligible_runs(snapshots, edges):
        given = (*runs, *seen, snapshots.n_steps, margin, size[done:], key[done:])
        snapshots._device.run(_encode, len(runs.edges), *given, *out, cost=cost)
        done += len(runs.edges)


@kernel
def _encode(
    start: int, stop: int, edges: Array, runs: Array, begin: Array, end: Array, seen: Array,
    step: Array, hit: Array, log_p: Array, n_steps: int, margin: int, size: Array, key: Array,
    code: Array, token_log_p: Array,
) -> None:  # fmt: skip
    # Without room for the tokens it counts and hashes them; with it, `size` holds offsets.
    writing = len(code) > 0
    for i in range(first(start), stop, stride()):
        place = size[i] if writing else np.int64(0)
        r, k, k_stop = runs[i], seen[edges[i]], seen[edges[i] + 1]
        t, after_hit, digest = np.int64(0), np.int64(0), np.uint64(0)
        while t < n_steps:
            while k < k_stop and not hit[index(k)]:
                k += 1
            next_hit = np.int64(step[index(k)]) if k < k_stop else n_steps
            if r < runs[i + 1] and end[r] <= t:
                r += 1
            opens = np.int64(begin[r]) if r < runs[i + 1] else n_steps

            gap, until, last = np.int64(UNKNOWN), opens, opens
            if opens <= t:
                gap, until = np.int64(MISS), min(np.int64(end[r]), next_hit)
                last = t if t - max(opens, after_hit) < margin else max(t, until - margin)
            length = min(last + 1, n_steps) - t if t > 0 else np.int64(1)
            rank = length if t > 0 else np.int64(0)
            if length > SHORT:
                rank, power = np.int64(SHORT), np.int64(SHORT)
                while 2 * power <= length:
                    rank, power = rank + 1, 2 * power
                length = power
            t += length

            symbol = gap if t <= until else MISS + UNKNOWN - gap
            if t == next_hit + 1:
                if len(log_p) > 0:
                    digest = mix(digest ^ np.uint64(to_bits(log_p[index(k)])))
                    if writing:
                        token_log_p[index(place)] = log_p[index(k)]
                symbol, after_hit, k = np.int64(HIT), t, k + 1
            token = 4 * (2 * rank + gap) + symbol
            if writing:
                code[index(place)] = np.int32(token)
            else:
                digest = mix(digest + np.uint64(token + 1))
            place += 1
        if not writing:
            # Sorted by key, neighbouring threads get sequences of like length.
            size[i] = place
            key[i] = (min(place, np.int64(127)) << 56) | np.int64(digest >> np.uint64(8))
