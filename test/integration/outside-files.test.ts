import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { varforge } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';
import { VAULT_PASSWORD, vaultFile } from '../support/vault.js';

it("runs the repo's password script only with --trust, and tells a client its label", async () => {
  const cwd = temporaryDirectory({
    'ansible.cfg': '[defaults]\ninventory = hosts\nvault_identity_list = prod@keys-client.sh',
    hosts: 'web1',
    'group_vars/all.yml': vaultFile('port: 8443'),
    'keys-client.sh': `#!/bin/sh\ntouch ran\n[ "$*" = '--vault-id prod' ] && echo '${VAULT_PASSWORD}'\n`,
  });
  chmodSync(join(cwd, 'keys-client.sh'), 0o755);
  expect(await varforge('inventory', { cwd })).toMatchObject({ status: 0, stderr: expect.stringContaining('--trust') });
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  expect((await varforge('vars --trust --reveal', { cwd })).stdout).toContain('8443');
});

it('warns once of a password script that two vault ids share', async () => {
  const cwd = temporaryDirectory({
    'ansible.cfg': '[defaults]\ninventory = hosts\nvault_identity_list = prod@keys-client.sh, test@keys-client.sh',
    hosts: 'web1',
    'keys-client.sh': '#!/bin/sh\n',
  });
  chmodSync(join(cwd, 'keys-client.sh'), 0o755);
  expect((await varforge('inventory', { cwd })).stderr.match(/is not run/g)).toHaveLength(1);
});

it('brings an inventory folder from outside the project, with its variables', async () => {
  const top = temporaryDirectory({
    'repo/ansible.cfg': '',
    'prod/hosts': '[web]\nweb1',
    'prod/notes.md': 'no inventory',
    'prod/host_vars/web1/main.yml': 'tier: prod',
  });
  const { stdout } = await varforge('vars -i ../prod --json', { cwd: join(top, 'repo') });
  expect(JSON.parse(stdout).hosts.web1.vars).toMatchObject({ tier: 'prod' });
});
