"""Calls one filter, test, lookup or vars plugin."""

from __future__ import annotations

import collections
import contextlib
import functools
import io
import json
import os
import sys
from collections.abc import Callable
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.loader import lookup_loader, vars_loader
from ansible.template import Templar, trust_as_template

from .wire import decode, deferred, encode

Message = dict[str, Any]

EXPRESSIONS = {
    "filter": "_args[0] | {}(*_args[1:], **_keywords)",
    "test": "_args[0] is {}(*_args[1:], **_keywords)",
    "lookup": "query('{}', *_args, **_keywords)",
}


class Plugins:
    def __init__(self, loader: Any, ask: Callable[[Message], Any]) -> None:
        self.loader = loader
        self.ask = ask
        self.output = io.StringIO()
        # A plugin may keep what it has read, so its files count for its later calls too.
        self.opened: dict[str, set[str]] = collections.defaultdict(set)
        self.running: list[str] = []
        self.sees_variables = functools.cache(self._sees_variables)
        sys.addaudithook(self.note_file)

    def note_file(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and self.running and isinstance(args[0], (str, bytes, os.PathLike)):
            path = os.path.abspath(os.fsdecode(args[0]))
            if not path.endswith((".py", ".pyc")) and not path.startswith(os.path.join(sys.prefix, "lib")):
                self.opened[self.running[-1]].add(path)

    def call(self, call: Message) -> Message:
        self.running.append(call["name"])
        try:
            self.loader.set_basedir(call["playbookFolder"])
            reply = self.run_vars_plugin(call) if call["kind"] == "vars" else self.run_in_template(call)
        except BaseException as error:
            reply = {
                "error": str(error) or type(error).__name__,
                "isUndefined": isinstance(error, AnsibleUndefinedVariable),
            }
        finally:
            self.running.pop()
        return {**reply, "opened": sorted(self.opened[call["name"]])}

    def evaluate(self, expression: str, variables: dict[str, Any]) -> Any:
        return Templar(loader=self.loader, variables=variables).evaluate_expression(trust_as_template(expression))

    def _sees_variables(self, kind: str, name: str) -> bool | None:
        """None if there is no such plugin."""
        with contextlib.redirect_stderr(self.output):
            if kind == "lookup":
                return True if lookup_loader.has_plugin(name) else None
            sees: bool | None = self.evaluate(
                "name | varforge.bridge.sees_variables(kind)", {"name": name, "kind": kind}
            )
            return sees

    def run_in_template(self, call: Message) -> Message:
        kind, name = call.get("as", call["kind"]), call["name"]
        sees_variables = self.sees_variables(kind, name)
        if sees_variables is None:
            # Ansible only warns of a file that it cannot load.
            return {"missing": self.output.getvalue()}
        if call["kind"] == "exists":
            return {"value": True}
        variables = {"_args": decode(call["args"]), "_keywords": decode(call["keywords"])}
        if sees_variables:
            first, names = self.ask({"ask": "variables"})
            variables = {name: deferred(first + index) for index, name in enumerate(names)} | variables
        expression = EXPRESSIONS[kind].format(name)
        return {"value": json.loads(self.evaluate(f"({expression}) | varforge.bridge.encode", variables))}

    def run_vars_plugin(self, call: Message) -> Message:
        plugin = vars_loader.get(call["name"])
        if plugin is None:
            return {"missing": ""}
        # Ansible enables a collection's plugin by its name, and runs the repo's own unless that asks otherwise.
        if not call["isEnabled"] and getattr(plugin, "REQUIRES_ENABLED", False):
            return {"value": encode({})}
        entities = [entity_of(described) for described in call["entities"]]
        return {"value": encode(plugin.get_vars(self.loader, call["folder"], entities) or {})}


def entity_of(described: Message) -> Any:
    entity = (Host if described["kind"] == "host" else Group)(described["name"])
    entity.vars.update(decode(described["variables"]))
    for name in described["groups"]:
        Group(name).add_host(entity)
    return entity
