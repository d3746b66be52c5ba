import type { Source } from '../../diagnostics/diagnostic.js';
import { Signal, VarforgeError } from '../../diagnostics/errors.js';

const HINT =
  'With --trust, your own Ansible reads it. Or save the output of `ansible-inventory --list --yaml`, and name that file.';

/** Only Ansible can read this source. It is thrown before the inventory is changed. */
export class NeedsAnsible extends Signal {
  constructor(
    cause: string,
    private readonly source?: Source,
    private readonly hint = HINT,
  ) {
    super(cause);
  }

  /** For a caller who does not trust the repo. */
  get refusal(): VarforgeError {
    return new VarforgeError('unsupported', this.message, { source: this.source, hint: this.hint });
  }
}
