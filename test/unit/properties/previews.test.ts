import { describe, expect, it } from 'vitest';
import { isSetupFact } from '../../../lib/hosts/setup-facts.js';
import { generate, PROJECT } from '../../differential/template-samples.js';
import { ask } from '../../support/ask.js';
import { allCases, asOracleAssumes } from '../../support/cases.js';
import { foretells, tagsIn } from '../../support/previews.js';
import { seeded } from '../../support/seeds.js';
import { VAULT_PASSWORD, vaultFile } from '../../support/vault.js';

const SEEDS = Number(process.env.PREVIEW_SEEDS ?? 3);
const FIXED = { now: 0, seed: 1 };

describe.each(seeded(SEEDS))('generated templates (seed $seed)', ({ random }) => {
  // With other delimiters, the test could not tell a hole from text.
  const samples = Array.from({ length: 150 }, (_, index) => generate(random, index)).filter(
    (sample) => !JSON.stringify(sample).includes('#jinja2:'),
  );
  const templates = samples.map(({ template }) => template);
  const files = Object.assign({}, PROJECT, ...samples.map((sample) => sample.files));
  const values = {
    n: 3,
    f: 2.5,
    s: 'HUSH',
    yes_: true,
    xs: [1, 2, 3],
    words: ['HUSH', 'a'],
    pairs: [['HUSH', 1]],
    d: { a: 1, b: [4, 5], c: { x: 'HUSH' } },
  };
  const taken = Object.fromEntries(random.sample(Object.entries(values), 3));
  const render = async (more, request) =>
    (await ask({ ...files, ...more }, { op: 'render', templates, ...FIXED, ...request })).hosts.web1;
  const shared = Object.values(PROJECT);
  const tagsOf = (at) => tagsIn([templates[at], ...Object.values(samples[at].files ?? {}), ...shared]);

  /** The templates whose partial outcome says something that the whole one does not. */
  const contradictions = (partial, whole) =>
    partial.flatMap((outcome, at) => {
      const isSound = outcome.deferred
        ? !('value' in whole[at] && 'preview' in outcome) || foretells(outcome.preview, whole[at].value, tagsOf(at))
        : // A condition that is decided without an unknown value may yet fail on it.
          'error' in whole[at] || JSON.stringify(outcome) === JSON.stringify(whole[at]);
      return isSound ? [] : { sample: samples[at], outcome, whole: whole[at] };
    });

  it('say nothing without facts that the facts contradict', async () => {
    const reading = {
      'host_vars/web1.yml': Object.keys(taken)
        .map((name) => `${name}: '{{ ansible_local.${name} }}'\n`)
        .join(''),
    };
    const whole = await render(reading, { facts: { web1: { module_setup: true, ansible_local: taken } } });
    const partial = await render(reading, {});
    expect(partial.filter(({ deferred }) => deferred).length).toBeGreaterThan(0);
    expect(contradictions(partial, whole)).toEqual([]);
  });

  it('show no secret in a preview, and nothing that the secret contradicts', async () => {
    const sealed = { 'host_vars/web1.yml': vaultFile(JSON.stringify(taken)) };
    const holed = templates.map((template) => `${template}{{ ansible_fqdn }}`);
    const request = { templates: holed, vaultPasswords: [VAULT_PASSWORD] };
    const whole = await render(sealed, { ...request, reveal: true, facts: { web1: { ansible_fqdn: '' } } });
    const masked = await render(sealed, request);
    expect(masked.filter((outcome) => /hush/i.test(JSON.stringify(outcome)))).toEqual([]);
    expect(
      contradictions(
        masked.map((outcome, at) => (outcome.deferred ? outcome : whole[at])),
        whole,
      ),
    ).toEqual([]);
  });
});

const isFactModule = ({ action }) => /setup|_facts$|getent/.test(action ?? '');
const failsHost = ({ result }) => result.failed || result.unreachable || (result.rc ?? 0) !== 0;

/** The promise holds for results that fail no host, where only fact modules return facts. */
const isPromised = ({ results = [] }) =>
  results.every((entry) => !failsHost(entry) && (isFactModule(entry) || !entry.result.ansible_facts));

/** A fact of any other name could not be foreseen. */
const withoutSetupFacts = (facts) => {
  const isOwn = ([name]) => name !== 'module_setup' && !isSetupFact(name);
  return Object.fromEntries(
    Object.entries(facts).map(([host, all]) => [host, Object.fromEntries(Object.entries(all).filter(isOwn))]),
  );
};

const trials = allCases().flatMap(({ name, files, requestText }) => {
  const request = { inventory: [], ...FIXED, ...JSON.parse(asOracleAssumes(requestText)) };
  const inputs = request.op === 'inventory' ? [] : ['facts', 'results', 'vaultPasswords'];
  return inputs
    .filter((input) => request[input] && isPromised(request))
    .map((input) => ({ name, files, request, input }));
});

it('has cases to take each input from', () => {
  expect(new Set(trials.map(({ input }) => input)).size).toBe(3);
});

it.each(trials)('what is certain without $input stays the same in $name', async ({ files, request, input }) => {
  const { ANSIBLE_GATHERING: _, ...env } = request.env ?? {};
  const whole = await ask(files, { ...request, env });
  const partial = await ask(files, {
    ...request,
    env,
    [input]: input === 'facts' ? withoutSetupFacts(request.facts) : [],
  });
  if (whole.error) return expect(partial.error?.code).not.toBe('internal');
  const tags = tagsIn([...Object.values(files), ...(request.templates ?? [])]);
  // A provisional preview is by design what an unopened source may contradict.
  const checkPreview = (needs, preview, value) => {
    if (
      value === undefined ||
      preview === undefined ||
      needs.some(({ kind }) => kind !== 'facts' && kind !== 'result' && kind !== 'lookup')
    )
      return;
    if (!JSON.stringify(value).includes('<secret>') && !foretells(preview, value, tags)) expect(preview).toEqual(value);
  };
  if (request.op === 'plan') return comparePlans(partial.payloads, whole.payloads, input, checkPreview);
  for (const [host, answer] of Object.entries(partial.hosts)) {
    const full = whole.hosts[host];
    if (request.op === 'vars') {
      for (const [name, value] of Object.entries(answer.vars)) expect([name, value]).toEqual([name, full.vars[name]]);
      for (const name of Object.keys(answer.errors)) expect(full.errors).toHaveProperty([name]);
      for (const [name, needs] of Object.entries(answer.deferred))
        checkPreview(needs, answer.previews[name], full.vars[name]);
      continue;
    }
    for (const [at, outcome] of answer.entries()) {
      if (outcome.deferred) checkPreview(outcome.deferred, outcome.preview, full[at].value);
      else expect(outcome.error?.code ?? outcome).toEqual(full[at].error?.code ?? full[at]);
    }
  }
});

function comparePlans(partial, whole, input, checkPreview) {
  // In a plan, a host that is given no facts and gathers none is known to have none.
  const gathers = (host) => partial.some((payload) => payload.host === host && payload.action === 'gather_facts');
  const byId = new Map(whole.map((payload) => [payload.id, payload]));
  const hasFailure = whole.some(({ status }) => status === 'failed');
  for (const { step: _, ...payload } of partial) {
    const { step: __, ...full } = byId.get(payload.id) ?? {};
    if (input === 'facts' && (payload.action === 'gather_facts' || !gathers(payload.host))) continue;
    if (payload.status === 'ready' && (full.id || !hasFailure)) expect(payload).toEqual(full);
    // Which of two handlers of one name runs decides its id.
    if (payload.status !== 'deferred' || full.status !== 'ready' || payload.id.includes('.h(')) continue;
    if (!payload.local)
      expect(full).toMatchObject({ args: payload.args ?? {}, ...(payload.content && { content: payload.content }) });
    const { _variable_params, ...args } = payload.preview.args ?? {};
    if (!payload.local) checkPreview(payload.needs, args, full.args);
    checkPreview(payload.needs, payload.preview.content, full.content);
  }
}
