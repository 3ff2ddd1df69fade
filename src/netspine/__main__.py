"""The ``netspine`` program."""

import gc

from .cli import main


def run() -> None:
    """Run a command while hiding from the cycle collector what lasts until the exit anyway."""
    gc.freeze()
    try:
        main()
    finally:
        gc.freeze()  # or the exit would wait for it to go through everything


if __name__ == "__main__":
    run()
