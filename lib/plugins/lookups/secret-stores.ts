import { lastPart } from '../../formats/plugin-names.js';
import type { Value } from '../../python/values.js';

/** Collections that exist to hand out secrets, so that all their plugins and modules count. */
const COLLECTIONS = new RegExp(
  '^(?:community\\.(?:hashi_vault|sops)|hashicorp\\.vault|' +
    '(?:akeyless|anatomicjc|beyondtrust|bitwarden|cyberark|delinea|infisical|keepersecurity|onepassword)\\.\\w+)\\.',
);

/** Lookups that ansible-core finds without the name of their collection. */
const SHORT_NAMES = new Set(
  `aws_secret aws_ssm conjur_variable credstash cyberarkpassword hashi_vault keyring laps_password lastpass manifold
  onepassword onepassword_raw passwordstore`.split(/\s+/),
);

/** Words in the names of other such lookups, be they a collection's or the project's own. */
const STORE_WORD = new RegExp(
  'secret|passw|passbolt|vault|keyring|keepass|lastpass|gopass|warden|credential|credstash|conjur|doppler|infisical|' +
    'token|ssm_parameter|(?:^|_)(?:pass|ssm|sops|bws|dsv|tss|rbw|gpg|kms)(?:_|$)',
);

/** The stores' own commands, as `lookup('pipe')` runs them. */
const STORE_COMMAND = new RegExp(
  '(?:^|[\\s;|&(/])(?:(?:go)?pass|op|bws?|rbw|lpass|sops|vault|bao|gpg2?|keepassxc-cli|secret-tool|ansible-vault|' +
    'doppler|security\\s+find-\\w+-password|aws\\s.*(?:secretsmanager|ssm)|gcloud\\s.*secrets|az\\s+keyvault)\\s',
);

export function isSecretStoreShortName(name: string): boolean {
  return SHORT_NAMES.has(name);
}

/** Whether a plugin or module is part of a collection that reads a store of secrets. */
export function isInSecretStoreCollection(name: string): boolean {
  return COLLECTIONS.test(name);
}

/** Whether a lookup that only the caller can answer reads a store of secrets. */
export function isSecretStoreLookup(name: string): boolean {
  return isInSecretStoreCollection(name) || SHORT_NAMES.has(lastPart(name)) || STORE_WORD.test(lastPart(name));
}

export function runsSecretStore(commands: readonly Value[]): boolean {
  return commands.some((command) => typeof command === 'string' && STORE_COMMAND.test(command));
}
