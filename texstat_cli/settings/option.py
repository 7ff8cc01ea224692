"""How an option is declared: as a field of a settings class.

The command line builds its flags, its help and the keys of the settings file from these fields.
The Python functions build the same classes, so both run the same checks.
"""

import dataclasses
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypedDict, Unpack, get_args

from texstat_cli.errors import SettingsError
from texstat_cli.settings.parsers import Parser


class Check(NamedTuple):
    """A condition on a value, and the words that complete "NAME must ..."."""

    holds: Callable[[Any], object]
    demand: str


class Details(TypedDict, total=False):
    """How an option appears on the command line.

    One that means another thing to each command is `per_command`: a settings file may have it only
    in a command's own table.
    """

    group: str
    short: str
    metavar: str
    default_help: str
    repeatable: bool
    per_command: bool


class Option(NamedTuple):
    """One option. With neither a parser nor choices, it is a flag."""

    default: Any
    help: str
    details: Details
    parser: Parser | None = None
    check: Check | None = None
    choices: tuple[str, ...] = ()


def option[Value](
    default: Value,
    parser: Parser,
    help: str,
    *,
    check: Check | None = None,
    **details: Unpack[Details],
) -> Value:
    """Declare an option that takes a value."""
    return _as_field(default, Option(default, help, details, parser, check))


def choice[Value](default: Value, words: object, help: str, **details: Unpack[Details]) -> Value:
    """Declare an option that takes one of the `words` of a `Literal` type. See `option`."""
    return _as_field(default, Option(default, help, details, choices=get_args(words)))


def flag(help: str, **details: Unpack[Details]) -> bool:
    """Declare an option that is off unless it is given. See `option`."""
    return _as_field(False, Option(False, help, details))


def _as_field[Value](default: Value, declared: Option) -> Value:
    return dataclasses.field(default=default, metadata={"option": declared})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Options, checked as they are set.

    A subclass extends `__post_init__` with the checks that involve several options.
    """

    @classmethod
    def options(cls) -> dict[str, Option]:
        """List the declared options, by the names of their fields."""
        fields = dataclasses.fields(cls)
        return {field.name: field.metadata["option"] for field in fields if field.metadata}

    def __post_init__(self) -> None:
        for name, declared in self.options().items():
            value = getattr(self, name)
            if value is None and declared.default is None:
                continue
            spelling = name.replace("_", "-")
            if declared.choices:
                require_choice(spelling, value, declared.choices)
            if declared.check and not _passes(declared.check, value):
                # Anything else would not look like what was typed.
                given = f", not {value!r}" if isinstance(value, str | int | float) else ""
                raise SettingsError(f"{spelling} must {declared.check.demand}{given}.")

    @classmethod
    def pick(cls, given: Mapping[str, Any], **others: Any) -> Self:
        """Build from those of a call's arguments that name options, and from any `others`."""
        return cls(**{name: given[name] for name in cls.options() if name in given} | others)


def _passes(check: Check, value: object) -> bool:
    try:
        return bool(check.holds(value))
    except TypeError, ValueError:  # such as "2%" from Python, where a number belongs
        return False


def require(condition: object, message: str) -> None:
    """Raise `SettingsError` with this message, unless the condition holds."""
    if not condition:
        raise SettingsError(message)


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise `SettingsError`, and list the choices, unless the value is one of them."""
    listed = ", ".join(map(repr, choices))
    require(value in choices, f"{name} must be one of {listed}, not {value!r}.")


def at_least(lowest: float, unit: str = "") -> Check:
    """Make the check that a value is `lowest` or more. `unit` is for the message."""
    amount = f"{lowest} {unit}".strip()
    return Check(lambda value: value >= lowest, f"be {amount} or more")


def ends_in(*suffixes: str) -> Check:
    """Make the check that a path has one of these suffixes, in either case."""
    return Check(lambda path: path.lower().endswith(suffixes), f"end in {' or '.join(suffixes)}")


BETWEEN_0_AND_1 = Check(lambda value: 0 < value < 1, "lie between 0 and 1")
