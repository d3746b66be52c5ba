import { EC2Client, RunInstancesCommand, StopInstancesCommand, TerminateInstancesCommand } from '@aws-sdk/client-ec2';
import { afterAll, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { run, varforge } from '../support/cli.js';
import { temporaryDirectory } from '../support/directories.js';
import { startMoto } from '../support/programs.js';

const moto = await startMoto();
afterAll(() => moto.close());

async function launch(tags: Record<string, string>, region = 'us-east-1') {
  const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
  const TagSpecifications = Tags.length > 0 ? [{ ResourceType: 'instance', Tags }] : undefined;
  const machine = { ImageId: 'ami-12345678', InstanceType: 't3.micro', MinCount: 1, MaxCount: 1, TagSpecifications };
  const client = new EC2Client({ endpoint: moto.endpoint, region });
  const { Instances } = await client.send(new RunInstancesCommand(machine));
  return { client, ids: { InstanceIds: [Instances[0].InstanceId] } };
}

await launch({ Name: 'web-1', Env: 'prod', CamelKey: '{{ 1 + 1 }}', 'team:x-y': 'a b', Empty: '' });
await launch({ Name: 'web-2', Env: 'dev', Role: 'a,b' });
await launch({ Name: 'twin', Env: 'prod' });
await launch({ Name: 'twin', Env: 'dev' });
await launch({});
await launch({ Name: 'eu é', Env: 'prod' }, 'eu-west-1');
const [stopped, gone] = [await launch({ Name: 'stopped:2-2' }), await launch({ Name: 'gone' })];
await stopped.client.send(new StopInstancesCommand(stopped.ids));
await gone.client.send(new TerminateInstancesCommand(gone.ids));

const CONSTRUCTED = {
  compose: { ansible_host: 'private_ip_address', year: 'launch_time.year', unseen: 'inventory_hostname', e: 'extra' },
  groups: { 'is-prod': "tags.Env == 'prod'", sees_composed: 'year is defined', sees_own: 'own is defined' },
  keyed_groups: [
    { key: 'tags', prefix: '1tag.s' },
    { key: 'placement.region', separator: '', parent_group: 'all-{{ architecture }}' },
    { key: "group_names | join('X')", prefix: 'so_far' },
    { key: 'tags.Empty', prefix: 'empty', default_value: 'none' },
  ],
};

const SOURCES = {
  names: [
    {},
    { hostnames: ['tag:Name', 'private-ip-address'] },
    { hostnames: ['tag:Name=web-1,Env=dev', 'tag:Empty', 'instance-id'] },
    { hostnames: ['tag:Env,Name', { name: 'tag:Env,Name', prefix: 'tag:Role' }], allow_duplicated_hosts: true },
    {
      hostnames: [
        { name: 'tag:Role', prefix: 'text', separator: '-' },
        { name: 'instance-id', prefix: 'tag:Name' },
      ],
    },
    { hostnames: [{ name: 'tag:Name', prefix: 'tag:Env', separator: ':' }] },
    { hostnames: ["tag:Name | replace('web', 'w') | upper", 'instance-id'] },
    { hostnames: ["private-dns-name | split('.') | first", "tag:Env,Name | join('-')"], allow_duplicated_hosts: true },
    { hostnames: ['ip-address', 'availability-zone', 'tenancy', 'instance-state-name'], allow_duplicated_hosts: true },
  ],
  filters: [
    { filters: { 'instance-state-name': 'terminated' } },
    { filters: { 'tag:Env': 'dev', 'source-dest-check': true }, include_filters: [{ 'tag:Name': ['web-1', 'st*'] }] },
    { exclude_filters: [{ 'tag:Env': 'prod' }, { 'tag:Name': ['web-2'] }] },
    { regions: ["{{ 'eu-' ~ 'west-1' }}", 'us-east-1'], filters: { 'tag:Env': "{{ lookup('env', 'STAGE') }}" } },
    { filters: { 'tag:Env': 'none' } },
  ],
  construction: [{ ...CONSTRUCTED, use_extra_vars: true }],
  'the old names': [
    { ...CONSTRUCTED, use_contrib_script_compatible_sanitization: true },
    { hostvars_prefix: 'p_', hostvars_suffix: '_s', use_contrib_script_compatible_ec2_tag_keys: true },
  ],
};

it.each(Object.entries(SOURCES))(
  'lists as amazon.aws does: %s',
  async (kind, sources) => {
    const files = sources.map((options, index) => {
      const hostnames = kind === 'names' ? undefined : ['tag:Name'];
      const source = { plugin: 'amazon.aws.aws_ec2', regions: ['us-east-1'], hostnames, ...options };
      return [
        `live/${index}.aws_ec2.yml`,
        stringify({ ...source, groups: { ...source.groups, [`s${index}`]: 'true' } }),
      ];
    });
    const cwd = temporaryDirectory({
      ...Object.fromEntries(files),
      'early.ini': '[early]\nweb-1 own=1\n',
      'live/group_vars/aws_ec2.yml': 'port: 80\n',
    });
    const options = { cwd, env: { AWS_ENDPOINT_URL: moto.endpoint, STAGE: 'prod' } };
    const args = ['-i', 'early.ini', '-i', 'live', '-e', 'extra=given', '--list'];
    const [ansible, ours] = await Promise.all([
      run('ansible-inventory', args, options),
      varforge(['inventory', ...args], options),
    ]);
    // Ansible leaves out empty groups and lists of members.
    const read = (text) => {
      const { _meta, ...groups } = JSON.parse(text, (_, value) => value?.__ansible_unsafe ?? value);
      const members = Object.entries(groups).map(([name, { hosts = [], children = [] }]) => [
        name,
        [...hosts, ...children],
      ]);
      return { hostvars: _meta.hostvars, groups: Object.fromEntries(members.filter(([, names]) => names.length > 0)) };
    };
    expect(ansible.stderr).not.toContain('Failed to parse');
    expect(ours.stderr).toBe('');
    expect(read(ours.stdout)).toEqual(read(ansible.stdout));
  },
  120_000,
);
