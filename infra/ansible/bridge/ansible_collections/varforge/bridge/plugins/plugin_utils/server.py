"""Calls plugins for Varforge, one JSON line each way. lib/adapters/trust/plugin-process.ts is the other side.

The first process loads no plugin of the repo. It forks a worker, and forks another whenever that one ends,
so a plugin that hangs or dies costs one call and not a new start of Ansible.
"""

from __future__ import annotations

import faulthandler
import json
import os
import sys
from typing import IO, Any, NoReturn

from .calls import Plugins
from .variables import Unreadable, Varforge
from .wire import decode

Message = dict[str, Any]


class Channel:
    def __init__(self, calls: IO[bytes], replies: IO[bytes]) -> None:
        self.calls = calls
        self.replies = replies
        for stream in (calls, replies):
            os.set_inheritable(stream.fileno(), False)

    def send(self, message: Message) -> None:
        self.replies.write(json.dumps(message).encode() + b"\n")
        self.replies.flush()

    def receive(self) -> Message | None:
        line = self.calls.readline()
        return json.loads(line) if line else None

    def skip_to_resume(self) -> bool:
        """A worker that died may have left part of a call unread."""
        return any(line == b'{"resume":true}\n' for line in self.calls)


class Worker:
    def __init__(self, channel: Channel, loader: Any) -> None:
        self.channel = channel
        self.plugins = Plugins(loader)
        self.seconds = 0.0

    def serve(self) -> NoReturn:
        Varforge.ask = self.ask
        self.next_reply()
        os._exit(0)

    def next_reply(self) -> Message:
        """Answers the calls that come first, since the value that was asked for may need plugins too."""
        while (message := self.channel.receive()) is not None and "kind" in message:
            self.channel.send(self.answer(message))
        if message is None or "retire" in message:
            os._exit(0)
        return message

    def answer(self, call: Message) -> Message:
        self.seconds = call["seconds"]
        self.start_watch()
        try:
            return self.plugins.call(call)
        finally:
            faulthandler.cancel_dump_traceback_later()

    def start_watch(self) -> None:
        # Its thread needs neither a signal nor the interpreter's lock, so no plugin can hold it up.
        faulthandler.dump_traceback_later(self.seconds, exit=True, file=2)

    def ask(self, kind: str, **details: Any) -> Any:
        faulthandler.cancel_dump_traceback_later()
        self.channel.send({"ask": kind, **details})
        reply = self.next_reply()
        self.start_watch()
        if "failed" in reply:
            raise Unreadable("Varforge could not evaluate a value that the plugin reads")
        return decode(reply["value"])


def supervise(channel: Channel, loader: Any) -> None:
    with open(os.devnull, "w") as nowhere:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(nowhere.fileno(), stream.fileno())
    channel.send({"ready": True})
    while channel.skip_to_resume():
        worker = os.fork()
        if worker == 0:
            try:
                Worker(channel, loader).serve()
            finally:
                os._exit(1)
        channel.send({"ended": os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])})
