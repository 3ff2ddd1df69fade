"""Copies of dialect functions whose names lead to one compiler's forms."""

import ast
import inspect
import textwrap
import types
from collections.abc import Callable
from typing import Any

from .dialect import Function


def is_marked(value: object) -> bool:
    """Whether `value` is a function marked with `scalar` or `inlined`."""
    return isinstance(value, types.FunctionType) and hasattr(value, "inlined")


def references(function: Function) -> dict[str, Any]:
    """The globals and closure variables that `function` names."""
    code = function.__code__
    names = {n: function.__globals__[n] for n in code.co_names if n in function.__globals__}
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    return names | dict(zip(code.co_freevars, cells, strict=True))


def rebind(function: Function, translate: Callable[[Any], Any]) -> Function:
    """Return `function` with every value it refers to passed through `translate`."""
    code = _without_closure(function) if function.__closure__ else function.__code__
    names = {name: translate(value) for name, value in references(function).items()}
    return types.FunctionType(code, {"__name__": function.__module__, **names})


def _without_closure(function: Function) -> types.CodeType:
    # Compiled at top level, closure variables become globals. Numba would put the pickle of a
    # closure in its cache key, and that differs from one process to the next.
    lines, line_number = inspect.getsourcelines(function)
    tree = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), line_number - 1)
    module = compile(tree, function.__code__.co_filename, "exec")
    return next(c for c in module.co_consts if getattr(c, "co_name", None) == function.__name__)
