"""The command line: each command parses its options, calls the library and prints."""

import sys
import warnings
from typing import Annotated

import typer

from ..errors import EqualWeightsWarning, FitWarning, InputError
from ..version import __version__
from . import doctor, extract, methods, score, temporal

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (extract.extract, score.score, temporal.temporal, methods.methods, doctor.doctor):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"netspine {__version__}")
        raise typer.Exit


@app.callback()
def _netspine(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find the edges that matter in a network."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with 2 and one message."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
    try:
        with warnings.catch_warnings():
            for category in (EqualWeightsWarning, FitWarning):
                warnings.simplefilter("ignore", category)  # the summary says it
            app(arguments, prog_name="netspine")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError as error:
        print(f"Error: the network does not fit in memory. {error}", file=sys.stderr)
        sys.exit(1)
