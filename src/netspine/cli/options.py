"""Options that several commands share. Those of the methods come from the registry."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..engine.registry import Option, methods
from ..errors import InputError
from ..graph.merge import DUPLICATES

File = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="An edge list, matrix or graph file; a Parquet folder or glob; - for standard input.",
    ),
]
Method = Annotated[str, typer.Option("--method", "-m", help=f"One of {', '.join(methods())}.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        help="A .csv, .tsv, .parquet, .arrow, .graphml, .gexf or .mtx file; else CSV is printed.",
    ),
]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Print no summary and no progress.")]
Describe = Annotated[bool, typer.Option("--describe", help="Also print a methods paragraph.")]


def _keyword(
    name: str, kind: Any, panel: str, help: str, *flags: str, **more: Any
) -> inspect.Parameter:
    option = typer.Option(
        *flags or [f"--{name.replace('_', '-')}"],
        help=help,
        rich_help_panel=panel,
        show_default=False,
        **more,
    )
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _input_options() -> list[inspect.Parameter]:
    def option(name: str, kind: Any, help: str, *flags: str, **more: Any) -> inspect.Parameter:
        return _keyword(name, kind, "Input", help, *flags, **more)

    column = "column, by name or by position from 0."
    return [
        option("directed", bool, "Needed if rows run both ways.", "--directed/--undirected"),
        option("source", str, f"The source {column}", metavar="COLUMN"),
        option("target", str, f"The target {column}", metavar="COLUMN"),
        option("weight", str, f"The weight {column}", metavar="COLUMN"),
        option("unweighted", bool, "Count each row as 1."),
        option("duplicates", str, f"Repeated rows: {', '.join(DUPLICATES)}. Default: sum."),
        option("negative", str, "Negative weights: error (the default), or keep for threshold."),
        option("delimiter", str, "What separates fields: a character, tab or space."),
        option("decimal", str, "The decimal mark, . or ,"),
        option("header", bool, "Whether the first row holds names.", "--header/--no-header"),
        option("encoding", str, "The text's encoding. Default: utf-8."),
        option("sheet", str, "A spreadsheet's sheet, by name or by position from 0."),
        option("device", str, "auto (the default), cpu, cuda or cuda:N."),
    ]


def _method_options() -> list[inspect.Parameter]:
    uses: dict[str, dict[Option, list[str]]] = {}
    for method in methods().values():
        for name, option in method.options.items():
            uses.setdefault(name, {}).setdefault(option, []).append(method.name)
    parameters = []
    for name, variants in sorted(uses.items()):
        first = next(iter(variants))
        details = [
            f"For {', '.join(names)}: {describe_values(option)}."
            for option, names in variants.items()
        ]
        help = " ".join([first.help, *details])
        if first.choices and first.kind:
            parameters.append(
                _keyword(name, str, "Method", help, parser=_number_or_word, metavar="VALUE")
            )
        else:
            parameters.append(_keyword(name, first.kind or str, "Method", help))
    return parameters


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def describe_values(option: Option) -> str:
    """For instance, ``strict (default), inclusive``."""
    if option.kind:
        usual = "optional" if option.default is None else f"{option.default} by default"
        return ", or ".join([usual, *option.choices])
    return ", ".join(f"{c} (default)" if c == option.default else c for c in option.choices)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Make the ``**options`` of `command` stand for those of the input and of the methods."""
    own = list(inspect.signature(command).parameters.values())[:-1]
    vars(command)["__signature__"] = inspect.Signature(
        [*own, *_method_options(), *_input_options()]
    )
    return command


def library_options(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, as the library's keywords."""
    given = {name: value for name, value in options.items() if value is not None}
    if given.pop("unweighted", False):
        if "weight" in given:
            raise InputError("choose only one of --weight and --unweighted")
        given["weight"] = False
    if delimiter := given.get("delimiter"):
        given["delimiter"] = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter, delimiter)
    return given
