import type { AnsiblePlugin } from '../define.js';
import { SIDE_EFFECT_LOOKUPS } from './answered.js';
import { config } from './config.js';
import { file, fileglob, template, unvault } from './files.js';
import { firstFound } from './first-found.js';
import { dict, indexedItems, items, list, nested, randomChoice, subelements, together } from './lists.js';
import { sequence } from './sequence.js';
import { csvfile, ini } from './tables.js';
import { env, inventoryHostnames, varnames, vars } from './variables.js';

/** Every lookup of `ansible.builtin`. */
export const LOOKUPS: readonly AnsiblePlugin[] = [
  ...[config, env, inventoryHostnames, varnames, vars],
  ...[csvfile, file, fileglob, firstFound, ini, template, unvault],
  ...[dict, indexedItems, items, list, nested, randomChoice, sequence, subelements, together],
  ...SIDE_EFFECT_LOOKUPS,
];
