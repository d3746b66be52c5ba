import type { VarforgeError } from '../diagnostics/errors.js';
/** How a walk treats what is in its way. Each operation supplies its own, so the engine knows of none. */
export interface WalkPolicy {
  /** `halt` is Ansible's way. With `go-on`, the host continues, and what the task would have set is unknown. */
  readonly onFailure: 'halt' | 'go-on';

  /** Hears of a fault that would stop the whole run. If it returns, the part at fault is left out. */
  onFatal(fault: VarforgeError): void;
}

/** Does what `ansible-playbook` does. */
export const AS_ANSIBLE: WalkPolicy = {
  onFailure: 'halt',

  onFatal(fault: VarforgeError): never {
    throw fault;
  },
};
