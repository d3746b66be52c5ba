import { VarforgeError } from '../../diagnostics/errors.js';
import type { Value } from '../../python/values.js';
import type { Backend } from '../backend.js';
import { Compilation } from '../compilation.js';
import { DiffReview } from '../diff-review.js';
import type { Call } from '../protocol/call.js';
import type { RequestOf } from '../protocol/request.js';
import { Data, type ResponseBody, ResponseWriter, toJson } from '../protocol/response-body.js';

function held(value: Value | undefined): Data | undefined {
  return value === undefined ? undefined : new Data(value);
}

/** A submodule that is not checked out is an empty folder on both sides, so only git can tell. */
async function movedSubmodules({ project, base }: RequestOf<'diff'>, backend: Backend): Promise<string[]> {
  const references = [backend.baseOf?.(project, base) ?? base, project];
  const [before, after] = await Promise.all(references.map((reference) => backend.submodulesOf?.(reference)));
  if (!before || !after) return [];
  return [...new Set([...after.keys(), ...before.keys()])].filter((path) => before.get(path) !== after.get(path));
}

export async function diffProjects(call: Call<'diff'>, backend: Backend): Promise<ResponseBody> {
  const { request } = call;
  if (request.shard && (request.playbook !== undefined || request.playbooks?.length || request.all)) {
    throw new VarforgeError(
      'bad-request',
      "'shard' cannot go with 'playbook', since the hosts of a play act on each other",
    );
  }
  const compilation = await Compilation.open(call, backend);
  const submodules = await movedSubmodules(request, backend);
  await compilation.prefetchFactsOfTargets(request);
  return compilation.compute((open, openSide) => {
    const { changes, ...rest } = new DiffReview(call, backend, open, openSide, submodules).answer();
    const writer = new ResponseWriter('{"changes":[');
    for (const change of changes) {
      const { before, after, beforePreview, afterPreview } = change;
      const values = {
        before: held(before),
        after: held(after),
        beforePreview: held(beforePreview),
        afterPreview: held(afterPreview),
      };
      writer.member(toJson({ ...change, ...values }, request.reveal));
    }
    return writer.finish(']', { ...rest, ...compilation.trailer() });
  });
}
