"""The variables of the task or host that a plugin is called for. They stay in Varforge until they are read."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, ItemsView, ValuesView
from typing import Any

from ansible.template import Templar, is_trusted_as_template, trust_as_template

STAND_IN = re.compile(r"\{\{ (\d+) \| varforge\.bridge\.read \}\}")

# How many levels of these are too large to be evaluated whole.
LAZY_LEVELS = {"hostvars": 2, "vars": 1}


class Unreadable(LookupError):
    """Varforge could not evaluate a value, and knows why."""


@functools.cache
def stand_in(slot: int) -> Any:
    """A template that has Varforge evaluate a value."""
    return trust_as_template("{{ " + str(slot) + " | varforge.bridge.read }}")


def slot_of(value: Any) -> int | None:
    match = isinstance(value, str) and STAND_IN.fullmatch(value)
    return int(match[1]) if match and is_trusted_as_template(value) else None


class Variables(dict[Any, Any]):
    """Holds stand-ins, and gives values to a lookup that indexes it."""

    read: Callable[[int], Any]
    levels: int | None = None

    def __getitem__(self, name: Any) -> Any:
        levels = LAZY_LEVELS.get(name, 0) if self.levels is None else self.levels
        return evaluated(super().__getitem__(name), levels)

    def get(self, name: Any, default: Any = None) -> Any:
        return default if name not in self else self[name]  # noqa: SIM401 (this is get)

    def items(self) -> Any:
        return ItemsView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def copy(self) -> Variables:
        copy = Variables(self)
        copy.levels = self.levels
        return copy

    def __deepcopy__(self, memo: Any) -> Variables:
        return self.copy()


def _plain(variables: Any) -> Any:
    return dict(variables) if isinstance(variables, Variables) else variables


class LookupTemplar(Templar):
    """Lookups hand their variables to their templar, which takes no subclass of dict."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, _plain(value))

    def copy_with_new_env(self, **options: Any) -> Any:
        return super().copy_with_new_env(**{name: _plain(value) for name, value in options.items()})

    def set_temporary_context(self, **options: Any) -> Any:
        return super().set_temporary_context(**{name: _plain(value) for name, value in options.items()})


def evaluated(value: Any, lazy_levels: int = 0) -> Any:
    slot = slot_of(value)
    if slot is not None:
        try:
            value = Variables.read(slot)
        except Unreadable:
            # As in Ansible, a broken variable fails only once it is templated.
            return value
    if type(value) is list:
        return [evaluated(member) for member in value]
    if type(value) is not dict:
        return value
    if lazy_levels == 0:
        return {key: evaluated(member) for key, member in value.items()}
    view = Variables(value)
    view.levels = lazy_levels - 1
    return view
