import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { Varforge } from '../../../lib/adapters/library.js';
import { publish } from '../../../lib/adapters/publishing/publish.js';
import { commitAll, temporaryDirectory, writeFiles } from '../../support/directories.js';
import { startS3 } from '../../support/s3-server.js';

const s3 = await startS3();
afterAll(() => s3.close());
const S3 = { AWS_ENDPOINT_URL_S3: s3.endpoint, VARFORGE_BUCKET: s3.bucket };

const role = (folder: string, text: string) => ({ [`${folder}/tasks/main.yml`]: `- command: "${text}"` });

/** A home folder with a git work tree in it, and the project in that. */
function machine(roles: string, files = {}, settings = '') {
  const home = temporaryDirectory({
    'work/ansible/ansible.cfg': `[defaults]\ninventory = hosts\n${settings}`,
    'work/ansible/hosts': 'web1',
    'work/ansible/site.yml': `- hosts: all\n  gather_facts: false\n  roles: [${roles}]`,
    ...files,
  });
  commitAll(join(home, 'work'));
  const project = join(home, 'work/ansible');
  const service = (environment = {}, trust = false) =>
    new Varforge({ environment: { HOME: home, ...environment }, trust });
  return { home, project, service };
}

/** Each payload's command; or its status, or the request's error, where there is none. */
function commands(service: Varforge, project: string, env = {}) {
  return service.plan({ project, playbook: 'site.yml', env }).then(
    ({ payloads }) => payloads.map(({ args, status }) => args?._raw_params ?? status),
    (error) => error.diagnostic,
  );
}

const EVERY_KIND = [
  'galaxy.app, acme.tools.setup, sibling, ../by_path/one',
  {
    ...role('.ansible/roles/galaxy.app', "{{ lookup('file', 'note') }}"),
    '.ansible/roles/galaxy.app/files/note': 'galaxy',
    '.ansible/roles/galaxy.app/meta/main.yml': 'dependencies: [galaxy.base]',
    ...role('.ansible/roles/galaxy.base', 'dependency'),
    ...role('.ansible/roles/unused', 'unused'),
    ...role('.ansible/collections/ansible_collections/acme/tools/roles/setup', 'collection'),
    ...role('work/shared/sibling', 'sibling'),
    ...role('work/by_path/one', 'by path'),
    'work/by_path/one/meta/main.yml': 'dependencies: [two]',
    ...role('work/by_path/two', 'beside'),
  },
  'roles_path = ../shared:~/.ansible/roles',
] as const;
const OF_EVERY_KIND = ['dependency', 'galaxy', 'collection', 'sibling', 'beside', 'by path'];

describe('roles and collections outside the project', () => {
  it('are found in the default folders and in the work tree', async () => {
    const { project, service } = machine(...EVERY_KIND);
    expect(await commands(service(), project)).toEqual(OF_EVERY_KIND);
  });

  it("keep their real path, and Ansible's order", async () => {
    const files = { ...role('mine/app', '{{ role_path }}'), ...role('work/ansible/later/app', 'later') };
    const { home, project, service } = machine('app', files);
    expect(await commands(service({ ANSIBLE_ROLES_PATH: '~/mine:later' }), project)).toEqual([`${home}/mine/app`]);
    expect(await commands(service({ ANSIBLE_ROLES_PATH: 'later:~/mine' }), project)).toEqual(['later']);
  });

  it("are found through the caller's own settings file, links and `ansible` package", async () => {
    const { home, project, service } = machine('linked, acme.packaged.role', {
      ...role('src/linked', 'linked'),
      ...role('venv/lib/python3.12/site-packages/ansible_collections/acme/packaged/roles/role', 'packaged'),
      '.ansible.cfg': '[defaults]\nroles_path = mine\ninventory = work/ansible/hosts',
      'mine/.keep': '',
      'venv/bin/.keep': '',
    });
    rmSync(join(project, 'ansible.cfg'));
    symlinkSync('../src/linked', join(home, 'mine/linked'));
    writeFileSync(join(home, 'venv/bin/ansible-playbook'), '', { mode: 0o755 });
    expect(await commands(service({ PATH: join(home, 'venv/bin') }), project, { HOME: home })).toEqual([
      'linked',
      'packaged',
    ]);
  });

  it.each([
    ['its roles_path', 'private', 'roles_path = ~'],
    ['its home', 'app', 'home = ~/private'],
    ['a path', '../../private', ''],
    ['a way out of a default folder', '../../private', 'roles_path = ~/.ansible/roles'],
    ['a link', 'link', ''],
  ])('are not opened by a repo through %s, unless it is trusted', async (_, name, settings) => {
    const files = {
      ...role('private', 'private'),
      ...role('private/roles/app', 'private'),
      '.ansible/roles/.keep': '',
    };
    const { home, project, service } = machine(name, files, settings);
    mkdirSync(join(project, 'roles'));
    symlinkSync(join(home, 'private'), join(project, 'roles/link'));
    expect(await commands(service(), project)).not.toEqual(['private']);
    expect(await commands(service({}, true), project)).toEqual(['private']);
  });

  it('open nothing beside them, and no folder that is not a role', async () => {
    const read = (path) => `{{ lookup('file', role_path ~ '/${path}') }}`;
    const { project, service } = machine('app', {
      ...role('.ansible/roles/app', read('../other/key')),
      '.ansible/roles/other/key': 'hidden',
      'work/notes/key': 'hidden',
    });
    expect(await commands(service(), project)).not.toContain('hidden');
    expect(await commands(service({}, true), project)).toEqual(['hidden']);
    writeFiles(project, { 'site.yml': '- {hosts: all, roles: [../notes]}' });
    const { payloads } = await service().plan({ project, playbook: 'site.yml' });
    expect(payloads.at(-1).needs).toContainEqual({ kind: 'role', name: '../notes' });
  });

  it('open no folder that a link calls a collection', async () => {
    const { home, project, service } = machine('acme.notes.app, app', {
      ...role('work/ansible/roles/app', "{{ lookup('file', 'collections/ansible_collections/acme/notes/key') }}"),
      'work/ansible/collections/ansible_collections/acme/.keep': '',
      'work/notes/key': 'hidden',
    });
    symlinkSync(join(home, 'work/notes'), join(project, 'collections/ansible_collections/acme/notes'));
    expect(await commands(service(), project)).toEqual(['deferred', 'deferred']);
  });

  it('are read from the base revision where git tracks them', async () => {
    const { home, project, service } = machine(...EVERY_KIND);
    writeFiles(home, role('work/shared/sibling', 'changed'));
    const { changes } = await service().diff({ project, base: 'HEAD', playbook: 'site.yml' });
    expect(changes).toHaveLength(1);
    expect(JSON.stringify(changes)).toMatch(/"before":.*"sibling".*"after":.*"changed"/);
  });
});

describe('publish', () => {
  const served = () => commands(new Varforge({ environment: S3 }), 'shop');

  it('takes along what is used, and nothing else', async () => {
    const { home, project } = machine(...EVERY_KIND);
    const { installed } = await publish(project, 'shop', { ...S3, HOME: home });
    expect(installed).toHaveLength(6);
    expect(installed.join()).not.toContain('unused');
    expect(await served()).toEqual(OF_EVERY_KIND);
  });

  it('takes a role whose name is computed, and one that only the environment leads to', async () => {
    const { home, project } = machine('vendored', {
      'work/ansible/vendor/vendored/tasks/main.yml': '- include_role: {name: "{{ item }}"}\n  loop: [chosen]',
      ...role('mine/chosen', 'chosen'),
    });
    await publish(project, 'shop', { ...S3, ANSIBLE_ROLES_PATH: `${project}/vendor:${home}/mine` });
    expect(await served()).toContain('chosen');
  });
});

describe('settings', () => {
  it('name the project by its real path on both sides of a diff', async () => {
    const { project, service } = machine('app', role('work/ansible/vendor/app', 'app'));
    const env = { ANSIBLE_CONFIG: `${project}/ansible.cfg`, ANSIBLE_ROLES_PATH: `${project}/vendor` };
    expect((await service().diff({ project, base: 'HEAD', playbook: 'site.yml', env })).changes).toEqual([]);
  });

  it('expand a variable that could be a token only into a path that exists', async () => {
    const files = { 'ansible.cfg': '[defaults]\ninventory = stages/$STAGE', 'stages/prod': 'web1' };
    const ask = (STAGE) =>
      new Varforge({ environment: {} }).inventory({ project: temporaryDirectory(files), env: { STAGE } });
    expect((await ask('prod')).hosts).toEqual(['web1']);
    await expect(ask('ghp_token')).rejects.toThrow("'stages/$STAGE' does not exist");
  });
});

it('reads outside files with trust, but not one that an earlier task writes', async () => {
  const { home, project, service } = machine('', { 'id.pub': 'key', made: 'stale' });
  const tasks = [
    { command: "{{ lookup('file', '~/id.pub') }}{{ lookup('file', '/dev/null') }}" },
    { copy: { dest: `${home}/made`, content: 'fresh' }, delegate_to: 'localhost' },
    { command: `{{ lookup('file', '${home}/made') }}` },
  ];
  writeFiles(project, { 'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]) });
  expect(await commands(service(), project)).toEqual(['deferred', 'ready', 'deferred']);
  expect(await commands(service({}, true), project)).toEqual(['key', 'ready', 'deferred']);
});

it('defers a name that may be a plugin in a folder outside the project', async () => {
  const render = async (folder) => {
    const project = temporaryDirectory({ 'ansible.cfg': `[defaults]\nfilter_plugins = ${folder}` });
    const request = { project, hosts: 'localhost', templates: ['{{ 1 | elsewhere }}'] };
    return Object.keys((await new Varforge({ environment: {} }).render(request)).hosts.localhost[0]);
  };
  expect(await render('../plugins')).toContain('deferred');
  expect(await render('~/.ansible/plugins/filter:plugins')).toEqual(['error']);
});

it('says what to install where trust needs Ansible and there is none', async () => {
  const plugin = "class FilterModule:\n    def filters(self):\n        return {'own': len}\n";
  const project = temporaryDirectory({ 'filter_plugins/own.py': plugin });
  const request = { project, hosts: 'localhost', templates: ['{{ 1 | own }}', '{{ 1 + 1 }}'] };
  const { hosts } = await new Varforge({ environment: { PATH: project }, trust: true }).render(request);
  expect(hosts.localhost).toMatchObject([
    { error: { hint: expect.stringContaining('install ansible-core') } },
    { value: 2 },
  ]);
});
