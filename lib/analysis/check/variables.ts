import { VarforgeError } from '../../diagnostics/errors.js';
import { NO_NEEDS, UnknownValue } from '../../diagnostics/unknown.js';
import type { Fleet } from '../../hosts/fleet.js';
import { gatheringDoubt } from '../../hosts/host-facts.js';
import { listedNames, variableOutcome } from '../../hosts/host-variables.js';
import type { Host } from '../../project/inventory/index.js';
import type { Report } from './report.js';
import type { Vocabulary } from './vocabulary.js';

/** Without a playbook, facts are taken as still to be gathered, and so is a name that some play or role defines. */
export function checkVariables(fleet: Fleet, host: Host, report: Report, vocabulary: Vocabulary): void {
  const { facts } = fleet.stateOf(host.name);
  fleet.changeState(host.name, { facts: facts.awaiting(gatheringDoubt([{ kind: 'facts', host: host.name }])) });
  const scope = fleet.hostScope(host);
  report.hosts.add(host.name);
  for (const name of listedNames(scope, fleet)) {
    const outcome = variableOutcome(scope, name);
    if (outcome instanceof UnknownValue) report.count(outcome.needs);
    else if (outcome instanceof VarforgeError && isLeftToPlays(outcome, vocabulary)) report.count([{ kind: 'play' }]);
    else {
      report.count(NO_NEEDS);
      if (outcome instanceof VarforgeError)
        (outcome.code === 'unsupported' ? report.warnings : report.findings).add(outcome, { host: host.name });
    }
  }
}

function isLeftToPlays({ subject, reason }: VarforgeError, vocabulary: Vocabulary): boolean {
  return subject !== undefined && reason === 'undefined-name' && vocabulary.playsMayDefine(subject);
}
