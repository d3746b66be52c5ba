import { declare } from '../jinja/declare.js';
import type { PluginContext } from '../plugins/context.js';
import type { AnsiblePlugin } from '../plugins/define.js';
import { runLookup } from '../plugins/lookups/run.js';
import { PyDateTime, strftime } from '../python/datetime/index.js';
import { flag, text } from '../python/parameter-types.js';
import { optional, rest, restKeywords } from '../python/parameters.js';
import { Undefined } from '../python/values.js';

const LOOKUP_PARAMETERS = { lookup_plugin: text(), terms: rest(), options: restKeywords() };

/** Varforge's local time is UTC. */
export function currentTime(context: PluginContext): PyDateTime {
  return PyDateTime.fromEpochMicroseconds(BigInt(Math.round(context.now() * 1000)));
}

export const ANSIBLE_GLOBALS: readonly AnsiblePlugin[] = [
  declare('global', {
    name: 'lookup',
    summary: 'Runs a lookup. One result stands for itself, and several texts are joined with commas.',
    params: LOOKUP_PARAMETERS,
    run: ({ lookup_plugin, terms, options }, context: PluginContext) =>
      runLookup(lookup_plugin, terms, options, context, { wantList: false }),
  }),
  declare('global', {
    name: 'query',
    aliases: ['q'],
    summary: 'Runs a lookup, and gives its results as a list.',
    params: LOOKUP_PARAMETERS,
    run: ({ lookup_plugin, terms, options }, context: PluginContext) =>
      runLookup(lookup_plugin, terms, options, context, { wantList: true }),
  }),
  declare('global', {
    name: 'now',
    summary: "Gives the request's `now` in UTC, as text if there is a format.",
    params: { utc: flag({ default: false }), fmt: optional(text()) },
    run: ({ fmt }, context: PluginContext) => (fmt ? strftime(fmt, currentTime(context)) : currentTime(context)),
  }),
  declare('global', {
    name: 'undef',
    summary: 'Gives an undefined value, whose error is the hint.',
    params: { hint: optional(text()) },
    run: ({ hint }) => Undefined.because(hint || 'this variable is mandatory, and nothing overrides it'),
  }),
];
