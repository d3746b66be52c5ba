"""An inventory as its sources left it, before any vars plugin has run."""

from __future__ import annotations

from typing import Any

from .wire import encode

SET_BY_ANSIBLE = ("inventory_file", "inventory_dir")


def of_inventory(inventory: Any) -> dict[str, Any]:
    return {
        "hosts": [
            {"name": host.name, "vars": encode({k: v for k, v in host.vars.items() if k not in SET_BY_ANSIBLE})}
            for host in inventory.hosts.values()
        ],
        "groups": [
            {
                "name": group.name,
                "hosts": [host.name for host in group.hosts],
                "children": [child.name for child in group.child_groups],
                "priority": group.priority,
                "vars": encode(group.vars),
            }
            for group in inventory.groups.values()
        ],
    }
