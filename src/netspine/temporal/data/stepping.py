"""Choosing a log's steps and its nodes' presence, from the user's options."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...backend import Array
from ...errors import InputError, require_choice
from ...io.table import Origin, ReadOptions, TimeKeys
from .arguments import read_moment, read_presence, read_step_times
from .frequency import Length
from .log import Log
from .presence import RULES, Sightings
from .runs import AGGREGATES, distinct
from .steps import Steps, Stretches, binned_steps, distinct_steps


@dataclass(frozen=True)
class Stepping:
    """The options that turn rows into snapshots; None means that the user did not say."""

    freq: Any = None
    origin: Any = None
    aggregate: str | None = None
    presence: Any = None
    times: Any = None

    def __post_init__(self) -> None:
        if self.freq is not None:
            Length.parse("freq", self.freq)
        elif self.origin is not None:
            raise InputError("origin (--origin) is where a bin starts, so it needs freq= (--freq)")
        if self.aggregate is not None:
            require_choice("aggregate", self.aggregate, (*AGGREGATES, "duration"))
        named = isinstance(self.presence, str) and self.presence not in RULES
        if named and not os.path.exists(os.path.expanduser(self.presence)):  # noqa: PTH110, PTH111
            raise InputError(
                f"presence (--presence) must be one of {', '.join(map(repr, RULES))}, a table or "
                f"a file; got {self.presence!r}, and there is no such file"
            )

    def __bool__(self) -> bool:
        return any(value is not None for value in vars(self).values())


@dataclass(frozen=True)
class Plan:
    """The steps of a log, and its presence: a rule, or the name of what is `listed`."""

    log: Log
    steps: Steps
    freq: str | None
    origin: Any
    rule: str
    listed: Sightings | None


def plan(log: Log, stepping: Stepping, reading: ReadOptions | None = None) -> Plan:
    """Read the options. Files are read with the encoding and decimal mark of `reading`."""
    reading = reading or ReadOptions()
    options = ReadOptions(
        decimal=reading.decimal, encoding=reading.encoding, device="cpu", timed=TimeKeys()
    )
    schedule, rule, listed, source = log.schedule, "lifetime", None, log.origin
    if isinstance(stepping.presence, str) and stepping.presence in RULES:
        rule = stepping.presence
    elif stepping.presence is not None:
        rule, (log, listed, source) = "table", read_presence(log, stepping.presence, options)
    elif schedule is not None:
        rule, listed = schedule.record.presence, schedule.present

    everything = [log.when, log.idle.when, *([] if listed is None else [listed.when])]
    known = None if schedule is None else schedule.steps
    if stepping.times is not None:
        known = Steps(distinct(log.device, [read_step_times(log, stepping.times, options)]))
    if known is not None:
        everything.append(Stretches(known.starts))
    if not any(len(when.start) for when in everything) or (known is not None and not len(known)):
        cause = "has no rows" if known is None else "was given no times"
        raise InputError(f"{log.report.name} {cause}, so there are no steps")

    if stepping.freq is not None:
        freq = Length.parse("freq", stepping.freq)
        given = stepping.origin
        tick = None if given is None else read_moment(log.clock, "origin", given)
        steps = binned_steps(log.device, everything, log.clock, freq, tick)
        origin = log.clock.value(steps.starts if tick is None else np.array([tick]), 0)
        return Plan(log, steps, freq.given, origin, rule, listed)
    if known is None:
        steps = distinct_steps(log.device, everything, spans=log.when.end is not None)
        return Plan(log, steps, None, None, rule, listed)
    if stepping.times is None and schedule is not None:
        if rule == "table" and stepping.presence is not None and listed is not None:
            _require_among(log, known, listed.when.start, source)
        return Plan(log, known, schedule.record.freq, schedule.record.origin, rule, listed)
    _require_among(log, known, log.when.start, log)
    for sightings, where in ((log.idle, None), (listed, source if rule == "table" else None)):
        if sightings is not None:
            _require_among(log, known, sightings.when.start, where)
    return Plan(log, known, None, None, rule, listed)


def with_unit(log: Log, unit: str | None) -> Log:
    """The log, with the unit of its numeric times."""
    if unit is None:
        return log
    return replace(log, clock=replace(log.clock, options=replace(log.clock.options, unit=unit)))


def _require_among(log: Log, steps: Steps, times: Array, where: Log | Origin | None) -> None:
    step, _ = steps.cover(log.device, Stretches(times))
    if bool((stray := steps.starts[step] != times).any()):
        row = int(stray.argmax())
        problem = (
            f"no step starts at {log.clock.value(times, row)}. Add it to times= (--times), or bin "
            "with freq= (--freq)"
        )
        raise where.error(row, problem) if where is not None else InputError(problem)
