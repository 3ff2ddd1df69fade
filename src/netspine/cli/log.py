"""Progress as plain lines, for a log that may run for days."""

#: Seconds between lines. They grow from the first to the second, as a share of the time so far.
SHORTEST_GAP, LONGEST_GAP, GAP_SHARE = 10.0, 600.0, 0.1


class Log:
    """A line when a stage first begins, and after that ever more rarely.

    Examples
    --------
    >>> log = Log()
    >>> log.line(2, "Scoring", None), log.line(3, "Scoring", 0.01), log.line(75, "Scoring", 0.4)
    ('[0:00:02] Scoring', None, '[0:01:15] Scoring 40%')
    """

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._due = 0.0

    def line(self, seconds: float, stage: str, done: float | None) -> str | None:
        """What to print at this time, if anything."""
        if stage in self._seen and seconds < self._due:
            return None
        self._seen.add(stage)
        self._due = seconds + min(max(SHORTEST_GAP, GAP_SHARE * seconds), LONGEST_GAP)
        minutes, second = divmod(int(seconds), 60)
        share = f" {int(100 * done)}%" if done else ""
        return f"[{minutes // 60}:{minutes % 60:02}:{second:02}] {stage}{share}"
