import { DescribeImagesCommand, EC2Client, RunInstancesCommand } from '@aws-sdk/client-ec2';
import { PutParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { afterAll, expect, it } from 'vitest';
import { SHOP } from '../support/cli.js';
import { startMoto } from '../support/programs.js';
import { startStack } from '../support/stack.js';

const [stack, moto] = await Promise.all([startStack(), startMoto()]);
afterAll(() => moto.close());
const { endpoint } = moto;
const settings = { AWS_ENDPOINT_URL_EC2: endpoint, AWS_ENDPOINT_URL_SSM: endpoint, VARFORGE_VAULT_PATH: '/vault' };
const compile = await stack.startFunction('compile', { ...settings, VARFORGE_ALLOW_REVEAL: 'true' });
await Promise.all([stack.publish(SHOP, 'shop'), stack.publish(SHOP, 'shop2')]);

it("opens a project's vault with its own passwords in Parameter Store, and with no other's", async () => {
  const ssm = new SSMClient({ endpoint });
  for (let n = 0; n <= 11; n++) {
    const Value = n === 11 ? 'example' : `wrong${n}`;
    await ssm.send(new PutParameterCommand({ Name: `/vault/shop/${n}`, Type: 'SecureString', Value }));
  }
  const request = { op: 'vars', hosts: 'web1', names: ['db_password'], reveal: true };
  expect((await compile.invoke({ ...request, project: 'shop' })).hosts.web1.vars).toEqual({ db_password: 's3cret-pw' });
  expect((await compile.invoke({ ...request, project: 'shop2' })).hosts.web1.deferred).toMatchObject({
    db_password: [{ kind: 'vault' }],
  });
});

it('refreshes facts from the EC2 instances that pass its filters', async () => {
  const ec2 = new EC2Client({ endpoint });
  const { ImageId } = (await ec2.send(new DescribeImagesCommand({}))).Images[0];
  for (const [Name, env] of [
    ['web1', 'prod'],
    ['web2', 'test'],
    ['spare', 'prod'],
  ]) {
    const Tags = Object.entries({ Name, env }).map(([Key, Value]) => ({ Key, Value }));
    const TagSpecifications = [{ ResourceType: 'instance', Tags }];
    await ec2.send(
      new RunInstancesCommand({ ImageId, InstanceType: 't3.small', MinCount: 1, MaxCount: 1, TagSpecifications }),
    );
  }
  const targets = [{ project: 'shop', sources: [{ type: 'ec2', filters: { 'tag:env': ['prod'] } }] }];
  const refresh = await stack.startFunction('refresh', { ...settings, VARFORGE_REFRESH: JSON.stringify(targets) });
  expect((await refresh.invoke({})).refreshed).toMatchObject([
    { sources: { ec2: { updated: 1, unmatched: 1, failed: 0 } } },
  ]);
  const templates = ["{{ ansible_ec2_instance_type | default('none') }}"];
  const { hosts } = await compile.invoke({ op: 'render', project: 'shop', hosts: 'web1,web2', templates });
  expect(hosts).toMatchObject({ web1: [{ value: 't3.small' }], web2: [{ deferred: [{ kind: 'facts' }] }] });
});
