/** What `check` can report, and so what `varforge.yml` and an ignore comment can name. */
export const FINDING_CODES = [
  'undefined',
  'type',
  'syntax',
  'template',
  'failed',
  'not-found',
  'vault',
  'unsupported',
  'forbidden',
  'module',
  'option',
  'misspelt',
  'version',
] as const;

export type FindingCode = (typeof FINDING_CODES)[number];
