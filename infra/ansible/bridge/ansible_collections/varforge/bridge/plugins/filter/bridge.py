"""The filters with which the server's own expressions reach it."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from jinja2 import pass_environment

from ..plugin_utils import variables, wire


def encode(value: Any) -> str:
    """Takes a result before Ansible makes lists of its tuples and sets."""
    return json.dumps(wire.encode(value))


@pass_environment
def sees_variables(environment: Any, name: str, kind: str) -> bool | None:
    """None if there is no such plugin."""
    plugin = (environment.filters if kind == "filter" else environment.tests).get(name)
    if plugin is None:
        return None
    return getattr(getattr(plugin, "jinja_pass_arg", None), "name", None) == "context"


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {
            "encode": encode,
            "hand_over": lambda value: wire.HANDED_OVER.append(value),
            "read": variables.read_slot,
            "sees_variables": sees_variables,
        }
