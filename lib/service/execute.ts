import { Budget, withBudget } from '../diagnostics/budget.js';
import type { Backend } from './backend.js';
import { deleteFacts, getFacts, listFacts, setFacts } from './operations/facts.js';
import { listInventory } from './operations/inventory.js';
import { planPlaybook } from './operations/plan.js';
import { renderTemplates } from './operations/render.js';
import { compileVariables } from './operations/vars.js';
import { type Call, parseCall } from './protocol/call.js';
import type { Operation } from './protocol/request.js';
import { failureBody, type ResponseBody } from './protocol/response-body.js';

type Handler<Op extends Operation> = (call: Call<Op>, backend: Backend) => Promise<ResponseBody>;

/** Most requests are for variables or a plan, and should not wait for the code of the others to load. */
function loadedLate<Op extends Operation>(load: () => Promise<Handler<Op>>): Handler<Op> {
  return async (call, backend) => (await load())(call, backend);
}

const HANDLERS: { [Op in Operation]: Handler<Op> } = {
  inventory: listInventory,
  vars: compileVariables,
  render: renderTemplates,
  plan: planPlaybook,
  explain: loadedLate(async () => (await import('./operations/explain.js')).explainVariable),
  check: loadedLate(async () => (await import('./operations/check.js')).checkProject),
  diff: loadedLate(async () => (await import('./operations/diff.js')).diffProjects),
  'run.start': loadedLate(async () => (await import('./operations/runs.js')).startRun),
  'run.next': loadedLate(async () => (await import('./operations/runs.js')).advanceRun),
  'run.get': loadedLate(async () => (await import('./operations/runs.js')).getRun),
  'run.file': loadedLate(async () => (await import('./operations/runs.js')).getRunFile),
  'facts.set': setFacts,
  'facts.get': getFacts,
  'facts.delete': deleteFacts,
  'facts.list': listFacts,
  'facts.refresh': loadedLate(async () => (await import('./operations/facts-refresh.js')).refreshFacts),
};

/** Answers one request, given as JSON text or as an object. A failure is an answer too. */
export async function execute(request: string | object, backend: Backend): Promise<ResponseBody> {
  try {
    const call = withBudget(new Budget(backend.limits), () => parseCall(request));
    return await (HANDLERS[call.request.op] as Handler<Operation>)(call, backend);
  } catch (error) {
    return failureBody(error);
  }
}
