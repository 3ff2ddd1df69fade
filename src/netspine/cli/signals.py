"""Signals as exceptions, so that a run which is stopped removes its temporary files."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Stopped(BaseException):
    """A signal asked the run to end."""

    def __init__(self, number: int) -> None:
        self.signal = signal.Signals(number)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raise `Stopped` at SIGINT, SIGTERM or SIGHUP, unless the parent said to ignore them."""
    stopping = False

    def stop(number: int, frame: Any) -> None:
        nonlocal stopping
        # Schedulers repeat SIGTERM, which must not cut the cleaning short. A second Ctrl-C may.
        if not stopping or number == signal.SIGINT:
            stopping = True
            raise Stopped(number)

    def on_lost(lost: Any) -> None:
        # Python drops an exception in a finaliser or a callback from C, as while compiling.
        nonlocal stopping
        if isinstance(lost.exc_value, Stopped):
            stopping = False
            threading.Timer(0.05, _resend, [lost.exc_value.signal]).start()
        else:
            usual_hook(lost)

    on_main = threading.current_thread() is threading.main_thread()
    usual = {
        number: signal.signal(number, stop)
        for number in signal.Signals
        if number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        and on_main
        and signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    usual_hook, sys.unraisablehook = sys.unraisablehook, on_lost
    try:
        yield
    finally:
        sys.unraisablehook = usual_hook
        for number, handler in usual.items():
            signal.signal(number, handler)


def _resend(number: signal.Signals) -> None:
    if hasattr(signal, "pthread_kill"):  # only a real signal ends a wait
        signal.pthread_kill(threading.main_thread().ident or 0, number)
    else:
        _thread.interrupt_main(number)
