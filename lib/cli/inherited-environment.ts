import type { Environment } from '../adapters/environment.js';
import { SETTINGS, variableOf } from '../formats/ansible-settings.js';
import { holdsUrlWithPassword } from '../project/secret-names.js';

/** They say who and where the caller is, and which commit is being built. None ever holds a credential. */
const HARMLESS = new RegExp(
  `^(?:${[
    'HOME|USER|USERNAME|LOGNAME|SUDO_USER|UID|HOSTNAME|SHELL|TERM|EDITOR|PATH|PWD|OLDPWD|TMPDIR|TZ|LANG|LANGUAGE',
    'LC_(?:ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME)|XDG_[A-Z]+_(?:HOME|DIRS?)',
    'VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|JAVA_HOME|GOPATH|KUBECONFIG|SSH_AUTH_SOCK|SSL_CERT_(?:FILE|DIR)',
    '(?:HTTPS?|FTP|ALL|NO)_PROXY|(?:https?|ftp|all|no)_proxy',
    'AWS_(?:DEFAULT_)?(?:REGION|PROFILE)|OS_(?:CLOUD|REGION_NAME)|VAULT_ADDR',
    'ANSIBLE_CONFIG|MOLECULE_(?:\\w+_DIRECTORY|SCENARIO_NAME|DISTRO)',
    'CI|GITHUB_(?:ACTIONS|ACTOR|SHA|(?:HEAD_|BASE_)?REF|REF_NAME|REPOSITORY|RUN_(?:ID|NUMBER)|WORKSPACE)',
    'GITLAB_CI|CI_(?:COMMIT_(?:SHA|SHORT_SHA|REF_NAME|REF_SLUG|BRANCH|TAG)|ENVIRONMENT_NAME|(?:JOB|PIPELINE)_ID)',
    'CI_PROJECT_(?:DIR|NAME|PATH)|BUILD_(?:ID|NUMBER)|JOB_NAME|WORKSPACE|GIT_(?:BRANCH|COMMIT)',
  ].join('|')})$`,
);

export interface InheritedEnvironment {
  readonly env: ReadonlyMap<string, string>;
  readonly secretEnv: readonly string[];
}

/**
 * The command's own environment as a request takes it. Any variable may be a token, so most are secret.
 * @param plain The names that the caller lists as holding no secret.
 */
export function inheritedEnvironment(
  environment: Environment,
  plain: readonly string[],
  isRemote: boolean,
): InheritedEnvironment {
  const settings = new Set(Object.keys(SETTINGS).map(variableOf));
  const isPlain = (name: string, value: string): boolean =>
    value === '' ||
    plain.includes(name) ||
    ((HARMLESS.test(name) || settings.has(name)) && !holdsUrlWithPassword(value));
  const env = new Map<string, string>();
  const secretEnv: string[] = [];
  for (const [name, value = ''] of Object.entries(environment)) {
    const isSecret = !isPlain(name, value);
    if (isSecret) secretEnv.push(name);
    // A deployment must not get the credentials with which it is called.
    if (!(isSecret && isRemote && name.startsWith('AWS_'))) env.set(name, value);
  }
  return { env, secretEnv };
}
