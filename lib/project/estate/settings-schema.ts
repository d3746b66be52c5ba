import * as z from 'zod/mini';
import { FINDING_CODES } from '../../diagnostics/finding-codes.js';
import { PLATFORMS, type Platform } from './platforms.js';

function optional<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(schema).check(z.describe(description));
}

/** varforge.yml. Its JSON Schema is written from this. Few requests read the file, so it is not built at a cold start. */
export function settingsSchema() {
  const names = z.union([z.string(), z.array(z.string())]);
  const data = z.record(z.string(), z.unknown());

  const target = z.strictObject({
    playbooks: optional(names, 'Paths, which may hold * and ?. Default: every playbook that no other one imports.'),
    inventory: optional(names, 'As `-i`. Default: from ansible.cfg.'),
    limit: optional(z.string(), 'As `-l`.'),
    extra_vars: optional(data, 'As `-e`.'),
    extra_vars_files: optional(names, 'As `-e @file`, in order, beneath `extra_vars`.'),
  });

  const assumption = z.strictObject({
    hosts: z.string().check(z.describe('A host pattern.')),
    platform: optional(z.enum(Object.keys(PLATFORMS) as Platform[]), 'Stands for the facts that name this system.'),
    facts: optional(data, "Facts as `setup` names them, over the platform's."),
  });

  // YAML reads a bare `off` as false.
  const severity = z.literal(['error', 'warning', 'off', false]);

  return z.strictObject({
    version: optional(z.literal(1), 'The version of this format. Default 1.'),
    targets: optional(z.array(target), 'How the playbooks are run. `--all` reviews these.'),
    exclude: optional(names, 'Playbooks that `--all` leaves out. A folder stands for all that it holds.'),
    severity: optional(
      z.strictObject(Object.fromEntries(FINDING_CODES.map((code) => [code, z.optional(severity)]))),
      'How `check` reports each code.',
    ),
    assume: optional(z.array(assumption), 'Facts that `check` and `diff` take for granted. A later entry wins.'),
  });
}
