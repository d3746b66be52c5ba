import { VAULT_PASSWORD, vaultFile, vaultValue } from './vault.js';

export const MARKER = 'marker9pw';

const defining = (template: string) => ({ 'host_vars/a/secret-use.yml': `secret: "{{ ${template} }}"\n` });

/** Every way in which the variable `secret` of the host `a` can come to be a secret. */
export const SECRET_SOURCES: Record<string, (text: string) => { files: object; request?: object }> = {
  'a vault value': (text) => ({
    files: { 'host_vars/a/inline.yml': `secret: ${vaultValue(text)}` },
    request: { vaultPasswords: [VAULT_PASSWORD] },
  }),
  'a vault file': (text) => ({
    files: { 'host_vars/a/sealed.yml': vaultFile(`secret: ${text}\n`) },
    request: { vaultPasswords: [VAULT_PASSWORD] },
  }),
  'a connection password': (text) => ({
    files: { hosts: `a ansible_password=${text} broken="{{ nothing }}"\n`, ...defining('ansible_password') },
  }),
  'a become password in extra vars': (text) => ({
    files: defining('ansible_become_pass'),
    request: { extraVars: { ansible_become_pass: text } },
  }),
  'an ignored variables file': (text) => ({
    files: { '.gitignore': 'local.yml\n', 'host_vars/a/local.yml': `{secret: ${text}, broken: "{{ nothing }}"}\n` },
  }),
  'an ignored inventory': (text) => ({ files: { '.gitignore': 'hosts\n', hosts: `a secret=${text} b="{{ c }}"\n` } }),
  'an ignored file': (text) => ({ files: { '.gitignore': 'own\n', own: text, ...defining("lookup('file', 'own')") } }),
  'a configured password file': (text) => ({
    files: {
      'ansible.cfg': '[defaults]\nbecome_password_file = own\n',
      own: text,
      ...defining("lookup('file', 'own')"),
    },
  }),
  'a file that holds a vault password': (text) => ({
    files: { own: `${text}\n`, ...defining("lookup('file', 'own')") },
    request: { vaultPasswords: [text, `${text}0`] },
  }),
  'the environment': (text) => ({
    files: defining("lookup('env', 'TOKEN')"),
    request: { env: { TOKEN: text }, secretEnv: ['TOKEN'] },
  }),
  'a secret store': (text) => ({
    files: defining("lookup('amazon.aws.ssm_parameter', '/db')"),
    request: { answers: { 'amazon.aws.ssm_parameter:/db': text } },
  }),
};
