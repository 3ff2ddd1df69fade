"""Every method, described once for the library, the command line, the docs and the tests."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Literal, NamedTuple, get_args

from ..errors import InputError, require_choice
from ..results.provenance import Scoring, Traits
from .model import Model

_METHODS: dict[str, "Method"] = {}


class Option(NamedTuple):
    """A keyword of a method: a number, or one of `choices`."""

    default: object
    choices: tuple[str, ...]
    help: str


@dataclass(frozen=True, repr=False)
class Method:
    """A method's entry in the registry.

    Attributes
    ----------
    fit
        ``fit(summary, **options) -> Model``. Its keywords, annotated with their type and a line of
        help, are the method's options.
    traits
        The weights it accepts, its kind of value and its family of tests.
    forms
        The traits of any other values of its option ``form``.
    chunk
        What a chunk of edges must hold to be scored: "any" edges, or all of a "node".
    directions
        The kinds of network it accepts.
    """

    name: str
    title: str
    citation: str | None
    fit: Callable[..., Model]
    traits: Traits
    forms: Mapping[str, Traits] = field(default_factory=dict)
    chunk: Literal["any", "node"] = "any"
    directions: tuple[str, ...] = ("directed", "undirected")

    def __repr__(self) -> str:
        return f"<{self.name}: {self.title}>"

    @cached_property
    def options(self) -> dict[str, Option]:
        """The method's own keywords."""
        options = {}
        for name, parameter in list(inspect.signature(self.fit).parameters.items())[1:]:
            kind, help = get_args(parameter.annotation)
            options[name] = Option(parameter.default, get_args(kind), help)
        return options

    def configure(self, given: Mapping[str, Any]) -> Scoring:
        """Check the options, and fill in their defaults."""
        for name, value in given.items():
            if name not in self.options:
                known = ", ".join(self.options) or "none"
                raise InputError(f"{self.name} has no option {name!r}; its options are: {known}")
            if choices := self.options[name].choices:
                require_choice(name, value, choices)
            elif isinstance(value, bool) or not isinstance(value, Real):
                raise InputError(f"{name} must be a number; got {value!r}")
        options = {name: option.default for name, option in self.options.items()} | dict(given)
        traits = self.forms.get(str(options.get("form")), self.traits)
        return Scoring(self.name, self.title, self.citation, traits, options)


def register(method: Method) -> None:
    _METHODS[method.name] = method


def methods() -> dict[str, Method]:
    """The registered methods, by name.

    Examples
    --------
    >>> methods()["lans"].options["ties"].choices
    ('strict', 'inclusive')
    """
    return dict(sorted(_METHODS.items()))


def find_method(name: str) -> Method:
    """The method called `name`, in which hyphens may stand for underscores."""
    key = str(name).lower().replace("-", "_")
    require_choice("method", key, methods())
    return _METHODS[key]
