import { DecryptedText, keptObjects, NeedsIdentities } from '../../python/identity.js';
import { flag, text } from '../../python/parameter-types.js';
import { anything, optional } from '../../python/parameters.js';
import { contains, isTruthy } from '../../python/protocols.js';
import { compileRegex } from '../../python/regex/index.js';
import type { Value } from '../../python/values.js';
import { type AnsiblePlugin, defineTest } from '../define.js';
import { asDecodedText } from '../filters/binary.js';
import { choice } from '../lookups/options.js';

const REGEX_PARAMETERS = {
  value: asDecodedText(),
  pattern: text({ default: '' }),
  ignorecase: flag({ default: false }),
  multiline: flag({ default: false }),
};

function regexTest(name: 'match' | 'search', where: string): AnsiblePlugin {
  return defineTest({
    name,
    summary: `Whether a pattern matches ${where}.`,
    params: REGEX_PARAMETERS,
    run: ({ value, pattern, ignorecase, multiline }) =>
      Boolean(compileRegex(pattern, { ignoreCase: ignorecase, multiline })[name](value)),
  });
}

/** The scheme and the host part, each of which may be empty. `undefined` if the scheme is not among `schemes`. */
function uriParts(value: Value, schemes: Value | undefined): { scheme: string; location: string } | undefined {
  if (typeof value !== 'string' && isTruthy(value)) return undefined;
  const [, written = '', location = ''] =
    /^\s*(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?/i.exec(typeof value === 'string' ? value : '') ?? [];
  const scheme = written.toLowerCase();
  if (schemes !== undefined && isTruthy(schemes) && !contains(schemes, scheme)) return undefined;
  return { scheme, location };
}

export const TEXT_TESTS: readonly AnsiblePlugin[] = [
  regexTest('match', 'at the start of the text'),
  regexTest('search', 'anywhere in the text'),
  defineTest({
    name: 'regex',
    summary: 'Whether a pattern matches, in the way that `match_type` names.',
    params: { ...REGEX_PARAMETERS, match_type: choice('search', 'match', 'fullmatch') },
    run: ({ value, pattern, ignorecase, multiline, match_type }) =>
      Boolean(compileRegex(pattern, { ignoreCase: ignorecase, multiline })[match_type](value)),
  }),
  defineTest({
    name: 'uri',
    summary: 'Whether the text has one of `schemes`. Without them, any text passes.',
    params: { value: anything(), schemes: optional(anything()) },
    run: ({ value, schemes }) => uriParts(value, schemes) !== undefined,
  }),
  defineTest({
    name: 'url',
    summary: 'Whether the text is a URI that names a host or a file.',
    params: { value: anything(), schemes: optional(anything()) },
    run({ value, schemes }) {
      const parts = uriParts(value, schemes);
      return parts !== undefined && (parts.location !== '' || parts.scheme === 'file');
    },
  }),
  defineTest({
    name: 'urn',
    summary: 'Whether the text is a URI with the scheme `urn`.',
    params: { value: anything() },
    run: ({ value }) => uriParts(value, undefined)?.scheme === 'urn',
  }),
  defineTest({
    name: 'vault_encrypted',
    summary: 'Whether the value is an inline vault value that nothing has changed.',
    params: { value: anything() },
    run({ value }, context) {
      if (typeof value === 'string' && !keptObjects() && context.mayBeInlineVault(value))
        throw new NeedsIdentities('it may be a vault value');
      return value instanceof DecryptedText;
    },
  }),
];
