"""Where Varforge enters the caller's Ansible: `ansible-inventory` is given a source that only this plugin accepts."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
from typing import Any

from ansible.plugins.inventory import BaseInventoryPlugin

DOCUMENTATION = """
name: entry
short_description: Answers Varforge, and ends the process
description:
  - For C(list.varforge), it writes out what the earlier sources put in the inventory.
  - For C(serve.varforge), it calls plugins until Varforge hangs up.
"""

REPLIES, CALLS = 3, 4


class InventoryModule(BaseInventoryPlugin):
    NAME = "varforge.bridge.entry"

    def verify_file(self, path: str) -> bool:
        return os.path.basename(path) in ("list.varforge", "serve.varforge")

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        try:
            from ..plugin_utils import listing, server
        except ImportError:
            os.write(REPLIES, json.dumps({"tooOld": True}).encode() + b"\n")
            os._exit(0)
        scratch = os.path.dirname(path)
        with contextlib.suppress(BrokenPipeError), open(REPLIES, "wb") as replies:
            if path.endswith("list.varforge"):
                replies.write(json.dumps(listing.of_inventory(inventory)).encode())
            else:
                with open(CALLS, "rb") as calls:
                    server.supervise(server.Channel(calls, replies), loader)
        # It holds the vault passwords, and Varforge may have been interrupted.
        shutil.rmtree(scratch, ignore_errors=True)
        # Going on would run the vars plugins, and print the inventory.
        os._exit(0)
