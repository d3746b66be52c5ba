"""An Ansible fact cache that shares Varforge's DynamoDB table."""

from __future__ import annotations

DOCUMENTATION = """
name: varforge
short_description: Keeps facts in Varforge's DynamoDB table
description:
  - Ordinary playbook runs keep Varforge's facts fresh, and see the facts that Varforge stored.
  - Credentials, region and endpoint come from boto3's own settings.
requirements: [boto3]
options:
  table:
    description: The DynamoDB table.
    type: str
    required: true
    env: [{name: VARFORGE_FACT_TABLE}]
    ini: [{section: varforge, key: fact_table}]
  project:
    description: The project's name in Varforge.
    type: str
    required: true
    env: [{name: VARFORGE_FACT_PROJECT}]
    ini: [{section: varforge, key: fact_project}]
  scope:
    description: Keeps apart the facts of equal host names in one project.
    type: str
    default: default
    env: [{name: VARFORGE_FACT_SCOPE}]
    ini: [{section: varforge, key: fact_scope}]
  ttl:
    description: Seconds for which facts last.
    type: int
    default: 604800
    env: [{name: VARFORGE_FACT_TTL}]
    ini: [{section: varforge, key: fact_ttl}]
  drop_facts:
    description: Facts that last for the run, and are not stored.
    type: list
    elements: str
    default: [ansible_env]
    env: [{name: VARFORGE_DROP_FACTS}]
    ini: [{section: varforge, key: drop_facts}]
  keep_facts:
    description: Facts that hold no secret, and are stored although the run has a vault password.
    type: list
    elements: str
    default: []
    env: [{name: VARFORGE_KEEP_FACTS}]
    ini: [{section: varforge, key: keep_facts}]
"""

import datetime
import gzip
import hashlib
import inspect
import json
import math
import os
import random
import re
import time
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from ansible import constants, context
from ansible.errors import AnsibleError
from ansible.plugins.cache import BaseCacheModule
from ansible.template import Templar
from ansible.utils.display import Display

try:
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
except ImportError as error:
    raise AnsibleError("the varforge cache plugin needs boto3: pip install boto3") from error

# It is one file so that it can be copied. Each part names the file of Varforge with which it must agree.

Facts = dict[str, Any]
Item = dict[str, dict[str, Any]]

display = Display()


# Which machine a host is (lib/hosts/machine.ts)

SSH = ("ssh", "smart", "paramiko", "paramiko_ssh", "libssh")
SSH_ARGUMENTS = ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args")
TARGET_SETTINGS = ("host", "port", "remote", "instance_id", "context", "namespace", "pod", "container")


class Machine(NamedTuple):
    route: str | None = None
    inventory: str | None = None
    direct_address: str | None = None

    def is_same(self, other: Machine) -> bool:
        return self.route == other.route if self.route and other.route else self.inventory == other.inventory

    @property
    def key(self) -> str:
        return self.route or f"listed in {self.inventory}"


def route_of(name: str, setting: Callable[[str], str]) -> list[str]:
    connection = (setting("ansible_connection") or "ssh").rpartition(".")[2]
    address, port = setting("ansible_host") or name, setting("ansible_port")
    if connection not in SSH:
        target = [setting(f"ansible_{connection}_{suffix}") for suffix in TARGET_SETTINGS]
        return [connection, address.lower(), port, *target]
    jumps = [word for each in SSH_ARGUMENTS for word in jump_words(setting(each))]
    return [
        "ssh",
        (setting("ansible_ssh_host") or address).lower(),
        setting("ansible_ssh_port") or port or "22",
        *jumps,
    ]


def jump_words(ssh_arguments: str) -> list[str]:
    if not re.search(r"Proxy(?:Jump|Command)|(?:^|\s)-J", ssh_arguments, re.IGNORECASE):
        return []
    return [word.rpartition("@")[2] for word in re.split(r"""[\s"'=,]+""", ssh_arguments) if word and "/" not in word]


class Machines:
    """Ansible tells a cache only a host's name, so the inventory is taken from the code that loads the cache."""

    def __init__(self) -> None:
        self._found: dict[str, Any] = {}
        frame = inspect.currentframe()
        while frame:
            self._found = {type(value).__name__: value for value in frame.f_locals.values()} | self._found
            frame = frame.f_back
        self._known: dict[str, Machine | None] = {}
        # Reading a host's variables asks for its facts again.
        self.is_reading = False

    def of(self, name: str) -> Machine | None:
        if name not in self._known:
            self.is_reading = True
            try:
                self._known[name] = self._read(name)
            finally:
                self.is_reading = False
        return self._known[name]

    def _read(self, name: str) -> Machine | None:
        if not {"InventoryManager", "VariableManager", "DataLoader"} <= self._found.keys():
            return None
        host = self._found["InventoryManager"].get_host(name)
        variables = self._found["VariableManager"].get_vars(host=host) if host else {}
        templar = Templar(loader=self._found["DataLoader"], variables=variables)

        def setting(key: str) -> str:
            value = templar.template(variables.get(key))
            return "" if value is None else str(value)

        listed_in = variables.get("inventory_file")
        inventory = os.path.relpath(listed_in, project_root()) if listed_in and os.path.isabs(listed_in) else None
        try:
            parts = route_of(name, setting)
        except AnsibleError:
            return Machine(inventory=inventory)
        route = hashlib.sha256("\n".join(parts).encode()).hexdigest()[:32]
        return Machine(route, inventory, parts[1] if parts[0] == "ssh" and parts[2:] == ["22"] else None)


def project_root() -> Path:
    config = Path(constants.CONFIG_FILE or "")
    return config.parent if config.name == "ansible.cfg" and config.parent != Path("/etc/ansible") else Path.cwd()


# A host's record (lib/facts: record.ts, merge.ts, stored-record.ts and version-1.ts). Times are epoch milliseconds.

FORMAT_VERSION = 2
MAX_STORED_BYTES = 400_000
MAX_TEXT_BYTES = 16 * 1024 * 1024
MAX_MACHINES = 16
PRIVATE_ADDRESS = re.compile(r"(?:10\.\d+|172\.(?:1[6-9]|2\d|3[01])|192\.168)\.\d+\.\d+")


class FactsTooLarge(Exception):
    """The facts do not fit in one item."""


class Fact(NamedTuple):
    text: str  # JSON, or empty where the fact is withheld
    observed_at: int
    expires_at: int


@dataclass(eq=False)
class MachineFacts:
    machine: Machine | None
    replaced_at: int = 0
    deleted_at: int = 0
    facts: dict[str, Fact] = field(default_factory=dict)

    def is_elsewhere(self, machine: Machine | None) -> bool:
        address, addresses = machine and machine.direct_address, self.facts.get("ansible_all_ipv4_addresses")
        if not (address and PRIVATE_ADDRESS.fullmatch(address) and addresses and addresses.text):
            return False
        return f'"{address}"' not in addresses.text

    def last_use(self, ttl: int) -> int:
        cleared_at = max(self.replaced_at, self.deleted_at)
        return max([cleared_at and expiry_of(cleared_at, ttl), *(fact.expires_at for fact in self.facts.values())])


def now_milliseconds() -> int:
    return int(time.time() * 1000)


def expiry_of(received_at: int, ttl: int) -> int:
    return (math.ceil(received_at / 1000) + ttl) * 1000


def newest_facts(parts: Iterable[MachineFacts]) -> dict[str, Fact]:
    newest: dict[str, Fact] = {}
    for part in parts:
        for name, fact in part.facts.items():
            if fact.observed_at >= newest.get(name, fact).observed_at:
                newest[name] = fact
    return newest


def live(facts: dict[str, Fact]) -> dict[str, Fact]:
    now = now_milliseconds()
    return {name: fact for name, fact in facts.items() if fact.expires_at > now}


class Record:
    """The facts of all the machines that have one host name, the most recently written last."""

    def __init__(self, current: Item | None = None, version1: Item | None = None) -> None:
        self.parts = self._read_lines(gzip.decompress(current["facts"]["B"]).decode()) if current else []
        if version1:
            self._add_version1(version1)

    def parts_for(self, machine: Machine | None) -> list[MachineFacts]:
        own = [part for part in self.parts if part.machine and machine and part.machine.is_same(machine)]
        if len({part.machine.route for part in own if part.machine and part.machine.route}) > 1:
            own = []
        return [part for part in self.parts if part in own or not (part.machine or part.is_elsewhere(machine))]

    def update(self, machine: Machine | None, texts: dict[str, str], ttl: int) -> None:
        observed_at, expires_at = self._time_after(), expiry_of(now_milliseconds(), ttl)
        facts = self._own_part(machine).facts
        for name, text in texts.items():
            facts[name] = Fact(text, observed_at, max(expires_at, facts[name].expires_at if name in facts else 0))

    def erase(self, machine: Machine | None) -> None:
        deleted_at = self._time_after()
        for part in [*(self.parts_for(machine) if machine else self.parts), self._own_part(machine)]:
            part.facts, part.deleted_at = {}, deleted_at

    def attributes(self, ttl: int) -> Item:
        self.parts = [part for part in self.parts if part.last_use(ttl) > now_milliseconds()][-MAX_MACHINES:]
        for part in self.parts:
            part.facts = live(part.facts)
        return {
            "version": {"N": str(FORMAT_VERSION)},
            "revision": {"S": str(uuid.uuid4())},
            "facts": {"B": self._pack_to_fit()},
            "expiresAt": {"N": str(max((part.last_use(ttl) for part in self.parts), default=0) // 1000)},
        }

    def _time_after(self) -> int:
        observed = [fact.observed_at + 1 for fact in newest_facts(self.parts).values()]
        return max([now_milliseconds(), *observed, *(part.replaced_at for part in self.parts)])

    def _own_part(self, machine: Machine | None) -> MachineFacts:
        found = (part for part in self.parts if (part.machine and part.machine.key) == (machine and machine.key))
        own = next(found, MachineFacts(machine))
        own.machine = machine
        self.parts = [*(part for part in self.parts if part is not own), own]
        return own

    def _pack_to_fit(self) -> bytes:
        while True:
            text = "\n".join(self._lines()).encode()
            if len(text) <= MAX_TEXT_BYTES and len(packed := gzip.compress(text)) <= MAX_STORED_BYTES:
                return packed
            own = self.parts_for(self.parts[-1].machine)
            others = [part for part in self.parts[:-1] if part.facts and part not in own]
            if not others:
                raise FactsTooLarge
            self.parts.remove(others[0])

    def _lines(self) -> Iterator[str]:
        def heading(part: MachineFacts) -> Facts:
            times = {"replacedAt": part.replaced_at, "deletedAt": part.deleted_at}
            if part.machine is None:
                return times
            names = {"route": part.machine.route, "inventory": part.machine.inventory}
            return {"machine": {key: value for key, value in names.items() if value}} | times

        yield json_text([heading(part) for part in self.parts])
        for number, part in enumerate(self.parts):
            for name, fact in part.facts.items():
                yield f"{json_text([number, name, fact.observed_at, fact.expires_at])}\t{fact.text}"

    @staticmethod
    def _read_lines(text: str) -> list[MachineFacts]:
        heading, *lines = text.split("\n")
        parts = [
            MachineFacts(
                Machine(**each["machine"]) if "machine" in each else None, each["replacedAt"], each["deletedAt"]
            )
            for each in json.loads(heading)
        ]
        for line in lines:
            label, _, value = line.partition("\t")
            number, name, observed_at, expires_at = json.loads(label)
            parts[number].facts[name] = Fact(value, observed_at, expires_at)
        return parts

    def _add_version1(self, item: Item) -> None:
        values, history = (json.loads(gzip.decompress(item[attribute]["B"])) for attribute in ("facts", "history"))
        cleared_at = max((max(part.replaced_at, part.deleted_at) for part in self.parts), default=0)
        old = MachineFacts(None, history["replacedAt"])
        for name, value in values.items():
            observed_at = history["observedAt"].get(name, old.replaced_at)
            text = "" if name == "ansible_env" or PASSWORD.fullmatch(name) else json_text(value)
            if observed_at >= cleared_at:
                old.facts[name] = Fact(text, observed_at, int(item["expiresAt"]["N"]) * 1000)
        by_name = next((part for part in self.parts if part.machine is None), None)
        if by_name:
            by_name.facts = newest_facts([old, by_name])
        else:
            self.parts.insert(0, old)


def json_text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=storable_form)


def storable_form(value: object) -> object:
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, (set, frozenset)):
        return list(value)
    raise TypeError(type(value).__name__)


# The table (lib/adapters/facts/dynamo-cache.ts)

MAX_ATTEMPTS = 100
PARTITIONS = "0123456789abcdef"


class FactTable:
    """One project's scope in the table."""

    def __init__(self, name: str, project: str, scope: str, ttl: int) -> None:
        self._name = name
        self._ttl = ttl
        self._scope_key = "#".join(part.replace("%", "%25").replace("#", "%23") for part in (project, scope))
        self._clients: dict[int, Any] = {}

    def read(self, host: str) -> Record:
        return self._decode(host, *self._items(host))

    def rewrite(self, host: str, change: Callable[[Record], None]) -> None:
        """Reads, changes and writes, and starts again after a lost race."""
        for attempt in range(MAX_ATTEMPTS):
            version1, current = self._items(host)
            record = self._decode(host, version1, current)
            change(record)
            item = self._key(host) | record.attributes(self._ttl)
            self._add_to_index(newest_facts(record.parts))
            if self._call_at_revision("put_item", current, item, Item=item):
                if version1:
                    self._call_at_revision("delete_item", version1, item, Key=key_of(self._scope_key, host))
                return
            time.sleep(random.uniform(0, min(0.4, 0.01 * 2**attempt)))
        raise AnsibleError(f"other writers kept changing the facts of {host}")

    def hosts(self) -> set[str]:
        spaces = [self._scope_key, *(f"{self._scope_key}#{digit}" for digit in PARTITIONS)]
        return {host for space in spaces for host in self._sort_keys(space)}

    @cached_property
    def _has_version1(self) -> bool:
        return bool(self._sort_keys(self._scope_key, MaxItems=1, PageSize=1))

    @cached_property
    def _index(self) -> set[str]:
        return self._sort_keys(f"{self._scope_key}#names")

    def _add_to_index(self, names: Iterable[str]) -> None:
        for key in set(map(index_key, names)) - self._index:
            with self._client() as client:
                client.put_item(TableName=self._name, Item=key_of(f"{self._scope_key}#names", key))
            self._index.add(key)

    def _items(self, host: str) -> tuple[Item | None, Item | None]:
        """Version 1 goes first, since a writer stores the new item before it deletes the old."""
        return self._get(key_of(self._scope_key, host)) if self._has_version1 else None, self._get(self._key(host))

    def _get(self, key: Item) -> Item | None:
        with self._client() as client:
            item: Item | None = client.get_item(TableName=self._name, Key=key, ConsistentRead=True).get("Item")
        return item

    @staticmethod
    def _decode(host: str, version1: Item | None, current: Item | None) -> Record:
        if current and int(current.get("version", {}).get("N", 0)) > FORMAT_VERSION:
            raise AnsibleError(f"the facts of {host} are in a newer format: upgrade the varforge plugin")
        try:
            return Record(current, version1)
        except (OSError, EOFError, zlib.error, LookupError, TypeError, ValueError):
            display.warning(f"The cached facts of {host} are damaged, and are not used.")
            return Record()

    def _call_at_revision(self, method: str, read: Item | None, mine: Item, **arguments: Item) -> bool:
        """False if another writer came first. After a lost reply boto3 writes again, and finds our own revision."""
        revision = (read or {}).get("revision", {}).get("S")
        is_unchanged = "revision = :read" if revision else "NOT attribute_type(revision, :read)"
        with self._client() as client:
            try:
                getattr(client, method)(
                    TableName=self._name,
                    ConditionExpression=f"{is_unchanged} OR revision = :mine",
                    ExpressionAttributeValues={":read": {"S": revision or "S"}, ":mine": mine["revision"]},
                    **arguments,
                )
            except client.exceptions.ConditionalCheckFailedException:
                return False
        return True

    def _sort_keys(self, space: str, **pagination: int) -> set[str]:
        with self._client() as client:
            pages = client.get_paginator("query").paginate(
                TableName=self._name,
                KeyConditionExpression="#space = :space",
                ProjectionExpression="#host",
                ExpressionAttributeNames={"#space": "space", "#host": "host"},
                ExpressionAttributeValues={":space": {"S": space}},
                ConsistentRead=True,
                PaginationConfig=pagination,
            )
            return {item["host"]["S"] for page in pages for item in page["Items"]}

    def _key(self, host: str) -> Item:
        return key_of(f"{self._scope_key}#{hashlib.sha256(host.encode()).hexdigest()[0]}", host)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        """Ansible forks its workers, and a connection must not be shared between processes."""
        try:
            if os.getpid() not in self._clients:
                config = Config(connect_timeout=5, read_timeout=10, retries={"mode": "standard", "max_attempts": 7})
                self._clients[os.getpid()] = boto3.client("dynamodb", config=config)
            yield self._clients[os.getpid()]
        except (BotoCoreError, ClientError) as error:
            raise AnsibleError(f"could not use the fact table {self._name}: {error}") from error


def key_of(space: str, host: str) -> Item:
    return {"space": {"S": space}, "host": {"S": host}}


def index_key(name: str) -> str:
    found = re.match(r"ansible_|\w{1,64}", name, re.ASCII)
    return found[0] if found else "_"


# Which facts may hold a secret (lib/facts: vault-screen.ts and plain-sources.ts)

GATHERED = re.compile(
    r"(?:ansible_|facter_|ohai_|getent_|discovered_interpreter_).*"
    r"|gather_subset|packages|services|mount_points|aggregate_mounts|(?:tcp|udp)_listen"
)
PASSWORD = re.compile(
    r"ansible_(?:\w+_)?(?<!_ask_)"
    r"(?:pass|passwd|password|passphrase|private_key|secret|(?:secret|access|api|session)_key|token)"
)
SOURCE_FILE = re.compile(r".*(?:\.ya?ml|\.json|\.j2|_vars/(?:[^/]+/)*[^/.]+)")
PASSED_OVER = {".git", ".varforge", ".venv", "venv", "node_modules"}


class TolerantLoader(yaml.SafeLoader):
    """It reads `!vault` and `!unsafe` values as null."""


TolerantLoader.add_multi_constructor("!", lambda *_: None)


def has_vault_password() -> bool:
    options = (context.CLIARGS.get(name) for name in ("vault_ids", "vault_password_files", "ask_vault_pass"))
    return any(options) or bool(constants.DEFAULT_VAULT_PASSWORD_FILE or constants.DEFAULT_VAULT_IDENTITY_LIST)


def members_of(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, dict):
        yield from value.items()
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from members_of(member)


def set_fact_arguments(key: object, value: object) -> Facts:
    if str(key).rpartition(".")[2] != "set_fact":
        return {}
    if isinstance(value, dict):
        return value
    return {name: text.strip("\"'") for name, text in re.findall(r"""(\w+)=("[^"]*"|'[^']*'|\S+)""", str(value))}


class PlainSources:
    """The unencrypted files of the project, of the playbooks' folders and of the roles path."""

    def __init__(self) -> None:
        self._members: dict[str, list[tuple[object, object]]] = {}
        self._written: dict[str, list[object]] = {}

    def mentions(self, fact: str) -> bool:
        key = re.escape(fact.removeprefix("ansible_"))
        pattern = re.compile(rf"""\bansible_(?:facts(?:\.|\[['"]|\.get\(['"]))?{key}\b""")
        return any(map(pattern.search, self._texts))

    def gives(self, name: str, text: str) -> bool:
        """Whether a file gives the name this very value, or sets it to a variable that has."""
        direct = self._values_of(name)
        variables = [found[1] for each in direct if (found := re.fullmatch(r"\{\{\s*(\w+)\s*\}\}", str(each)))]
        written = [*direct, *(value for variable in variables for value in self._values_of(variable))]
        return any(fact_text(value) == text for value in written)

    @cached_property
    def cacheable_names(self) -> set[str]:
        given = (set_fact_arguments(key, value) for key, value in self._members_with("cacheable"))
        return {name for arguments in given if "cacheable" in arguments for name in arguments}

    def _values_of(self, name: str) -> list[object]:
        if name not in self._written:
            members = self._members_with(name)
            found = (value if key == name else set_fact_arguments(key, value).get(name) for key, value in members)
            self._written[name] = [value for value in found if value is not None]
        return self._written[name]

    def _members_with(self, word: str) -> Iterator[tuple[object, object]]:
        for text in (each for each in self._texts if word in each):
            if text not in self._members:
                try:
                    self._members[text] = list(members_of(yaml.load(text, TolerantLoader)))
                except (yaml.YAMLError, ValueError, RecursionError):
                    self._members[text] = []
            yield from self._members[text]

    @cached_property
    def _texts(self) -> list[str]:
        arguments = context.CLIARGS.get("args")
        playbooks = [Path(each) for each in arguments] if isinstance(arguments, (list, tuple)) else []
        roots = (
            [project_root(), *(each.parent for each in playbooks), *constants.DEFAULT_ROLES_PATH] if playbooks else []
        )
        paths: set[Path] = set()
        for root in roots:
            for folder, folders, names in os.walk(Path(root).resolve()):
                folders[:] = [each for each in folders if each not in PASSED_OVER]
                paths |= {Path(folder, name) for name in names if SOURCE_FILE.fullmatch(f"{folder}/{name}")}
        readable = (path for path in paths if path.is_file() and os.access(path, os.R_OK))
        return [path.read_text(errors="replace") for path in readable]


def fact_text(value: object) -> str:
    """Empty for what JSON cannot hold, such as a vault value that is still encrypted."""
    try:
        return json_text(value)
    except TypeError:
        return ""


# The plugin


class WatchedFacts(dict[str, Any]):
    """Ansible merges into what it gets and hands all of it back. Only what it merged in was observed now."""

    def __init__(self, facts: Facts) -> None:
        super().__init__(facts)
        self.merged: set[str] = set()

    def __ior__(self, other: Any) -> WatchedFacts:  # type: ignore[misc,override]
        self.merged |= set(other)
        self.update(other)
        return self

    def __reduce__(self) -> tuple[type, tuple[Facts]]:
        return dict, (dict(self),)


class CacheModule(BaseCacheModule):
    # Asks Ansible for plain host names and facts, not for its own serialised form.
    _persistent = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._table = FactTable(*(self.get_option(name) for name in ("table", "project", "scope", "ttl")))
        self._machines = Machines()
        self._sources = PlainSources()
        # Each host's facts as this run knows them, with those that are not stored.
        self._known: dict[str, Facts] = {}
        self._mentioned: dict[str, bool] = {}

    def get(self, key: str) -> Facts:
        if not self.contains(key):
            raise KeyError(key)
        return WatchedFacts(self._known[key])

    def set(self, key: str, value: Facts) -> None:
        seen, merged = self._known.get(key, {}), getattr(value, "merged", ())
        self._known[key] = dict(value)
        observed = [name for name in value if name in merged or name not in seen or seen[name] is not value[name]]
        if not observed:
            return
        machine, texts = self._machines.of(key), {name: self._stored_text(name, value[name]) for name in observed}
        try:
            self._table.rewrite(key, lambda record: record.update(machine, texts, self.get_option("ttl")))
        except FactsTooLarge:
            display.warning(f"The facts of {key} are too large for Varforge's table. Its cached facts are unchanged.")

    def contains(self, key: str) -> bool:
        if self._machines.is_reading:
            return False
        if key not in self._known:
            self._known[key] = self._load(key)
        return bool(self._known[key])

    def keys(self) -> list[str]:
        return [host for host in sorted(self._table.hosts()) if self.contains(host)]

    def delete(self, key: str) -> None:
        machine = self._machines.of(key)
        self._table.rewrite(key, lambda record: record.erase(machine))
        self._known[key] = {}

    def flush(self) -> None:
        for host in self.keys():
            self.delete(host)

    def copy(self) -> dict[str, Facts]:
        return {host: self.get(host) for host in self.keys()}

    def _load(self, host: str) -> Facts:
        record = self._table.read(host)
        stored = live(newest_facts(record.parts_for(self._machines.of(host)))) if record.parts else {}
        facts = {name: json.loads(fact.text) for name, fact in stored.items() if fact.text}
        if constants.DEFAULT_GATHERING == "smart" and any(map(self._is_missed, self.get_option("drop_facts"))):
            # Without these Ansible gathers again, and so has the facts that were dropped.
            for name in ("module_setup", "_ansible_facts_gathered"):
                facts.pop(name, None)
        return facts

    def _is_missed(self, name: str) -> bool:
        if name not in self._mentioned:
            self._mentioned[name] = self._sources.mentions(name)
        return self._mentioned[name]

    def _stored_text(self, name: str, value: object) -> str:
        if name in self.get_option("drop_facts") or PASSWORD.fullmatch(name):
            return ""
        text = fact_text(value)
        if text and not self._may_be_secret(name, text):
            return text
        display.warning(f"The fact '{name}' comes from vault, or may, and is not stored. See keep_facts.")
        return ""

    def _may_be_secret(self, name: str, text: str) -> bool:
        """Ansible does not mark what a task computed from a vault value."""
        if text in ("true", "false", "null") or name in self.get_option("keep_facts") or not has_vault_password():
            return False
        is_set_by_task = not GATHERED.fullmatch(name) or name in self._sources.cacheable_names
        return is_set_by_task and not self._sources.gives(name, text)
