import { VarforgeError } from '../../diagnostics/errors.js';
import { mergeNeeds, UnknownValue } from '../../diagnostics/unknown.js';
import { attempt, isSetback, presumed } from '../../eval/attempt.js';
import { asSecret, finalize, holdsSecret, revealed, withoutSecrets } from '../../eval/finalize.js';
import { addMarks, provisoMarks } from '../../eval/marks.js';
import type { Scope } from '../../eval/scope.js';
import type { Session } from '../../eval/session.js';
import type { Field } from '../../eval/sharing/shared-fields.js';
import { OMIT } from '../../formats/omit.js';
import { lastPart } from '../../formats/plugin-names.js';
import { existingPlugin } from '../../project/connection-plugins.js';
import { shortName } from '../../project/playbook/action.js';
import type { SettingName } from '../../project/playbook/keywords.js';
import { isPasswordVariable } from '../../project/secret-names.js';
import { Dict } from '../../python/dict.js';
import { intern } from '../../python/intern.js';
import { Lazy } from '../../python/lazy.js';
import { toText } from '../../python/text.js';
import type { Value } from '../../python/values.js';
import { Draft } from '../draft.js';
import type { Connection, Target } from '../payload.js';
import { asBoolean, asInteger, settingOf } from './keywords.js';
import { configuredBecomeUser, configuredPort, configuredUser, delegatePort } from './target-settings.js';
import { isAlwaysEvaluated, isNeeded, isReadByPlugin } from './target-variables.js';

function connectionType(written: Value, session: Session): string {
  const name = written === 'smart' ? 'ssh' : shortName(existingPlugin('connection', written, session));
  return name === 'paramiko' ? 'paramiko_ssh' : name;
}

interface Spellings {
  readonly host: readonly string[];
  readonly port: readonly string[];
  readonly user: readonly string[];
}

const spellings = new Map<string, Spellings>();

/** The variables that a connection plugin reads, strongest first. */
function spellingsFor(type: string): Spellings {
  const known = spellings.get(type);
  if (known) return known;
  const plugin = lastPart(type);
  const prefixes = plugin === 'paramiko_ssh' ? ['paramiko_', 'ssh_', ''] : [`${plugin}_`, ''];
  const names = (field: string): string[] => prefixes.map((prefix) => intern(`ansible_${prefix}${field}`));
  const made = { host: names('host'), port: names('port'), user: names('user') };
  if (spellings.size < 100) spellings.set(type, made);
  return made;
}

/** Converts a value that may be a secret, and keeps it one. */
function keepingSecret(finalized: Value | undefined, convert: (value: Value) => Value): Value | undefined {
  if (finalized === undefined) return undefined;
  const value = convert(revealed(finalized));
  return holdsSecret(finalized) ? asSecret(value) : value;
}

function firstVariable(scope: Scope, names: readonly string[]): Value | undefined {
  for (const name of names) {
    const slot = scope.slot(name);
    const value = slot === undefined ? OMIT : finalize(slot);
    if (value !== OMIT && withoutSecrets(value) !== null) return value;
  }
  return undefined;
}

function addressIn(scope: Scope, names: readonly string[], hostName: Value): Value | undefined {
  const address = firstVariable(scope, names) ?? hostName;
  return typeof address === 'string' ? address : keepingSecret(address, toText);
}

/** Reads the variables of the host that a task runs on. They beat the task's keywords, which beat ansible.cfg. */
class TargetReader {
  readonly #unread: string[];
  /** The variables that could give the address, once the connection has been read. */
  addressNames: readonly string[] = [];

  /** @param addressScope The same as `scope`, but not watched, since nearly every host has an address of its own. */
  constructor(
    private readonly draft: Draft,
    private readonly scope: Scope,
    private readonly addressScope = scope,
  ) {
    this.#unread = scope.connectionNames();
  }

  #takeNames(names: readonly string[]): string[] {
    const present = names.filter((name) => this.#unread.includes(name));
    for (const name of present) this.#unread.splice(this.#unread.indexOf(name), 1);
    return present;
  }

  #take(names: readonly string[], keyword?: SettingName, draft: Draft = this.draft): Value | undefined {
    return firstVariable(this.scope, this.#takeNames(names)) ?? (keyword && settingOf(draft, keyword));
  }

  /** Unlike the others, a variable that chooses a plugin, or whether to use one, cannot be omitted. */
  #choice(name: string, keyword: SettingName): Value | undefined {
    const slot = this.#unread.includes(name) ? this.scope.slot(name) : undefined;
    const value = slot instanceof Lazy ? withoutSecrets(finalize(slot)) : undefined;
    if (value === OMIT || value === null) throw new VarforgeError('type', `'${name}' has no value`, { subject: name });
    return this.#take([name], keyword);
  }

  /** It may be a secret. */
  type(): Value {
    const { session } = this.scope.place;
    const written = this.#choice('ansible_connection', 'connection') ?? session.project.config.get('DEFAULT_TRANSPORT');
    return keepingSecret(written, (value) => connectionType(value, session)) as Value;
  }

  #givenPort(): Value | undefined {
    const { scope } = this;
    if (scope === this.draft.scope || spellingsFor('ssh').port.some((name) => this.#unread.includes(name)))
      return undefined;
    // Ansible looks at the variable as it is written.
    return delegatePort(scope.definition('ansible_connection')?.raw, scope.place.session.project.config);
  }

  connection(shownType: Value, name: Value, draftOfUser?: Draft): Connection {
    const type = toText(revealed(shownType));
    if (type === 'local') return { type: shownType };
    const { config } = this.scope.place.session.project;
    const names = spellingsFor(type);
    // Alone of the keywords, `remote_user` is templated for the delegate (delegate-remote-user).
    const ofUser =
      draftOfUser ?? (this.scope === this.draft.scope ? this.draft : new Draft(this.draft.task, this.scope));
    const given = this.#givenPort();
    const port = this.#take(names.port) ?? given ?? settingOf(this.draft, 'port') ?? configuredPort(type, config);
    this.addressNames = this.#takeNames(names.host);
    return {
      type: shownType,
      address: addressIn(this.addressScope, this.addressNames, name),
      port: keepingSecret(port, (value) => asInteger(value, 'port')),
      user: keepingSecret(this.#take(names.user, 'remote_user', ofUser) ?? configuredUser(type, config), toText),
    };
  }

  become(): Target['become'] {
    const { config } = this.scope.place.session.project;
    const wanted = this.#choice('ansible_become', 'become') ?? config.get('DEFAULT_BECOME');
    if (!asBoolean(revealed(wanted), 'become')) return undefined;
    const written = this.#choice('ansible_become_method', 'become_method') ?? config.get('DEFAULT_BECOME_METHOD');
    const method = lastPart(existingPlugin('become', revealed(written), this.scope.place.session));
    const user =
      this.#take([`ansible_${method}_user`, 'ansible_become_user'], 'become_user') ??
      configuredBecomeUser(method, config);
    if (user === undefined) throw new VarforgeError('type', `the become method '${method}' needs a become_user`);
    return { method: holdsSecret(written) ? asSecret(method) : method, user: keepingSecret(user, toText) as Value };
  }

  /** One that Ansible would not read for this task is left out if it has no value. */
  others(type: string, becomes: boolean): Dict | undefined {
    const proviso = this.scope.provisoFor(undefined);
    const isDelegated = this.scope !== this.draft.scope;
    let variables: Dict | undefined;
    for (const name of this.#unread) {
      const value = presumed(
        attempt(this.scope.place.session, () => firstVariable(this.scope, [name])),
        (proviso) => addMarks(provisoMarks(proviso)),
      );
      if (isSetback(value)) {
        const awaitsRun =
          value instanceof UnknownValue &&
          mergeNeeds(proviso, value.needs)
            .slice(proviso.length)
            .some((need) => !('key' in need));
        const isEvaluated = isReadByPlugin(name, type, becomes) || (!isDelegated && isAlwaysEvaluated(name));
        if (value instanceof UnknownValue ? awaitsRun || isNeeded(name, type, becomes) : isEvaluated) throw value;
      } else if (value !== undefined) {
        variables = (variables ?? new Dict()).set(name, isPasswordVariable(name) ? asSecret(value) : value);
      }
    }
    return variables;
  }
}

/** As a task's variables show it, for which even `remote_user` is templated for the task's own host. */
export function connectionFor(draft: Draft, scope: Scope, name: Value): Connection {
  const reader = new TargetReader(draft, scope);
  return reader.connection(reader.type(), name, draft);
}

interface ReadTarget extends Target {
  readonly addressNames: readonly string[];
}

const TARGET: Field<ReadTarget> = { name: 'target', isReusable: () => true };

function readTarget(reader: TargetReader, name: Value): ReadTarget {
  const type = reader.type();
  const connection = reader.connection(type, name);
  const become = reader.become();
  const variables = reader.others(toText(revealed(type)), become !== undefined);
  return { connection, become, variables, addressNames: reader.addressNames };
}

/** @param scope The delegate's, if there is one. */
export function targetOf(draft: Draft, scope: Scope, name: Value): Target {
  // An unopened source may hold connection variables that nothing else mentions.
  addMarks(provisoMarks(scope.provisoFor(undefined)));
  if (scope !== draft.scope) return readTarget(new TargetReader(draft, scope), name);
  const target = scope.recall(draft.task, TARGET, (watched) =>
    readTarget(new TargetReader(draft.within(watched), watched, scope), name),
  );
  const { connection, become, variables, addressNames } = target;
  if (connection.address === undefined) return target;
  const { type, port, user } = connection;
  return { connection: { type, address: addressIn(scope, addressNames, name), port, user }, become, variables };
}
