"""The variables of the task or host that a plugin is called for. They stay in Varforge until they are read."""

from __future__ import annotations

import contextlib
import functools
import re
from collections.abc import Callable, ItemsView, Iterator, Mapping, ValuesView
from typing import Any

from ansible.template import Templar, is_trusted_as_template, trust_as_template

STAND_IN = re.compile(r"\{\{ (\d+) \| varforge\.bridge\.read \}\}")


class Unreadable(Exception):
    """Varforge could not evaluate a value, and knows why."""


class Varforge:
    ask: Callable[..., Any]
    """Puts a question, and gives the decoded answer."""


def read_slot(slot: int) -> Any:
    return Varforge.ask("slot", slot=slot)


@functools.cache
def stand_in(slot: int) -> Any:
    """A template that has Varforge evaluate a value."""
    return trust_as_template("{{ " + str(slot) + " | varforge.bridge.read }}")


def slot_of(value: Any) -> int | None:
    match = isinstance(value, str) and STAND_IN.fullmatch(value)
    return int(match[1]) if match and is_trusted_as_template(value) else None


def evaluated(value: Any) -> Any:
    slot = slot_of(value)
    if slot is not None:
        # As in Ansible, a broken variable fails only once it is templated.
        with contextlib.suppress(Unreadable):
            value = read_slot(slot)
    if type(value) is list:
        return [evaluated(member) for member in value]
    if type(value) is dict:
        return {key: evaluated(member) for key, member in value.items()}
    return value


class View(Mapping[Any, Any]):
    """`hostvars`, a host in it, or `vars`. One name in it can be known where the list of all names is not."""

    def __init__(self, slot: int) -> None:
        self.slot = slot

    def __getitem__(self, name: Any) -> Any:
        found = Varforge.ask("member", slot=self.slot, name=name) if isinstance(name, str) else []
        if not found:
            raise KeyError(name)
        return evaluated(found[0])

    def __contains__(self, name: Any) -> bool:
        return isinstance(name, str) and bool(Varforge.ask("member", slot=self.slot, name=name))

    def __iter__(self) -> Iterator[Any]:
        return iter(Varforge.ask("keys", slot=self.slot))

    def __len__(self) -> int:
        return len(Varforge.ask("keys", slot=self.slot))


class Variables(dict[Any, Any]):
    """Holds stand-ins for a templar, and gives values to a lookup that indexes it."""

    def __init__(self, stand_ins: Any, view: View) -> None:
        super().__init__(stand_ins)
        self.view = view

    def _is_assigned(self, name: Any) -> bool:
        return super().__contains__(name) and slot_of(super().__getitem__(name)) is None

    def __getitem__(self, name: Any) -> Any:
        return super().__getitem__(name) if self._is_assigned(name) else self.view[name]

    def __contains__(self, name: Any) -> bool:
        return self._is_assigned(name) or name in self.view

    def get(self, name: Any, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default

    def items(self) -> Any:
        return ItemsView(self)

    def values(self) -> Any:
        return ValuesView(self)

    def copy(self) -> Variables:
        return Variables(self, self.view)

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
