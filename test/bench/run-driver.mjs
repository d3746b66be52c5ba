// One process of the benchmark in run.ts. It calls the bundled HTTP handler, and counts only what that costs.
import { readFileSync, writeFileSync } from 'node:fs';
import { handler } from '../../dist/functions/http.mjs';
import { largeFactsOf } from './large-facts.mjs';

const [mode, resultsFile] = process.argv.slice(2);
const BYTES_IN_A_CALL = 5_000_000;
const usage = { seconds: 0, calls: 0, sent: 0, received: 0, largest: 0 };

async function post(op, fields) {
  const [path, body] = [`/v1/${op}`, JSON.stringify({ project: 'fleet', ...fields })];
  const requestContext = { domainName: 'api.example', http: { method: 'POST', path } };
  const before = process.cpuUsage();
  const response = await handler({
    version: '2.0',
    rawPath: path,
    rawQueryString: '',
    headers: {},
    requestContext,
    body,
  });
  const { user, system } = process.cpuUsage(before);
  if (response.statusCode !== 200) throw new Error(response.body);
  usage.seconds += (user + system) / 1e6;
  usage.calls++;
  usage.sent += body.length;
  usage.received += response.body.length;
  usage.largest = Math.max(usage.largest, response.body.length);
  return JSON.parse(response.body);
}

function resultOf({ action, host }) {
  return action === 'gather_facts'
    ? { ansible_facts: largeFactsOf(host) }
    : { changed: true, rc: 0, stdout: `${host} is fine` };
}

async function run() {
  const all = [];
  let status = await post('run.start', { runId: 'bench', playbook: 'site.yml' });
  while (status.state === 'running') {
    const results = [];
    let bytes = 0;
    for (const payload of status.next) {
      const entry = { id: payload.id, result: resultOf(payload) };
      bytes += JSON.stringify(entry).length;
      if (bytes > BYTES_IN_A_CALL) break;
      results.push(entry);
    }
    all.push(...results);
    status = await post('run.next', { runId: 'bench', results });
  }
  writeFileSync(resultsFile, JSON.stringify(all));
  return status;
}

const { hosts, state = 'succeeded' } = await {
  run,
  replay: () => post('run.get', { runId: 'bench' }),
  plan: async () => {
    const { resultUrl, ...plan } = await post('plan', {
      playbook: 'site.yml',
      results: JSON.parse(readFileSync(resultsFile, 'utf8')),
    });
    return resultUrl ? (await fetch(resultUrl)).json() : plan;
  },
}[mode]();
if (state !== 'succeeded') throw new Error(`the run is ${state}`);
const tasks = Object.values(hosts).reduce((total, { ok }) => total + ok, 0);
console.log(JSON.stringify({ ...usage, tasks, kilobytes: process.resourceUsage().maxRSS }));
