"""Calls one filter, test, lookup or vars plugin."""

from __future__ import annotations

import collections
import contextlib
import functools
import io
import json
import os
import sys
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible.inventory.group import Group
from ansible.inventory.host import Host
from ansible.plugins.loader import lookup_loader, vars_loader
from ansible.template import Templar, trust_as_template

from .variables import LookupTemplar, Varforge, Variables, View, evaluated, stand_in
from .wire import decode, encode

Message = dict[str, Any]

OPERATORS = {"filter": "|", "test": "is"}


class Plugins:
    def __init__(self, loader: Any) -> None:
        self.loader = loader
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
        except BaseException as error:  # noqa: BLE001 (a plugin may call sys.exit)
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
        kind, name = call.get("as") or call["kind"], call["name"]
        sees_variables = self.sees_variables(kind, name)
        if sees_variables is None:
            # Ansible only warns of a file that it cannot load.
            return {"missing": self.output.getvalue()}
        if call["kind"] == "exists":
            return {"value": True}
        args, keywords = decode(call["args"]), decode(call["keywords"])
        view, names = Varforge.ask("variables") if sees_variables else (0, [])
        variables = {variable: stand_in(slot) for slot, variable in enumerate(names, view + 1)}
        if kind == "lookup":
            lookup = lookup_loader.get(name, loader=self.loader, templar=LookupTemplar(self.loader, variables))
            return {
                "value": encode(
                    lookup.run(evaluated(args), variables=Variables(variables, View(view)), **evaluated(keywords))
                )
            }
        expression = f"(_args[0] {OPERATORS[kind]} {name}(*_args[1:], **_keywords)) | varforge.bridge.encode"
        return {"value": json.loads(self.evaluate(expression, variables | {"_args": args, "_keywords": keywords}))}

    def run_vars_plugin(self, call: Message) -> Message:
        plugin = vars_loader.get(call["name"])
        if plugin is None:
            return {"missing": ""}
        # A plugin has one turn: first if it runs unasked, and otherwise where the settings name it.
        if call["isEnabled"] != ("." in call["name"] or bool(getattr(plugin, "REQUIRES_ENABLED", False))):
            return {"value": encode({})}
        entities = [entity_of(described) for described in call["entities"]]
        return {"value": encode(plugin.get_vars(self.loader, call["folder"], entities) or {})}


def entity_of(described: Message) -> Any:
    entity = (Host if described["kind"] == "host" else Group)(described["name"])
    entity.vars.update(decode(described["variables"]))
    for name in described["groups"]:
        Group(name).add_host(entity)
    return entity
