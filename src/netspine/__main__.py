"""The ``netspine`` program."""

import gc

from .cli import main


def run() -> None:
    """Run a command without the cycle collector, which only slows the imports and the exit."""
    gc.disable()
    try:
        main()
    finally:
        gc.freeze()  # or it would run once more at exit


if __name__ == "__main__":
    run()
