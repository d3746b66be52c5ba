import { Budget, withBudget } from '../diagnostics/budget.js';
import type { Backend } from './backend.js';
import { diffProjects } from './operations/diff.js';
import { explainVariable } from './operations/explain.js';
import { deleteFacts, getFacts, listFacts, setFacts } from './operations/facts.js';
import { refreshFacts } from './operations/facts-refresh.js';
import { listInventory } from './operations/inventory.js';
import { planPlaybook } from './operations/plan.js';
import { renderTemplates } from './operations/render.js';
import { advanceRun, getRun, getRunFile, startRun } from './operations/runs.js';
import { compileVariables } from './operations/vars.js';
import { type Call, parseCall } from './protocol/call.js';
import type { Operation } from './protocol/request.js';
import { failureBody, type ResponseBody } from './protocol/response-body.js';

type Handler<Op extends Operation> = (call: Call<Op>, backend: Backend) => Promise<ResponseBody>;

const HANDLERS: { [Op in Operation]: Handler<Op> } = {
  inventory: listInventory,
  vars: compileVariables,
  render: renderTemplates,
  plan: planPlaybook,
  explain: explainVariable,
  // It brings the names of every built-in module, which no other operation should wait for.
  check: async (call, backend) => (await import('./operations/check.js')).checkProject(call, backend),
  diff: diffProjects,
  'run.start': startRun,
  'run.next': advanceRun,
  'run.get': getRun,
  'run.file': getRunFile,
  'facts.set': setFacts,
  'facts.get': getFacts,
  'facts.delete': deleteFacts,
  'facts.list': listFacts,
  'facts.refresh': refreshFacts,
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
