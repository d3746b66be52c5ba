import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { Need } from '../../diagnostics/unknown.js';
import type { HostRecap } from '../../tasks/recap.js';
import type { Json, Payload } from './responses.js';

export type RunState = 'running' | 'blocked' | 'succeeded' | 'failed';

/** A file that a payload sends. `run.file` gives its content. */
export interface SentFile {
  /** The argument that names it, or its folder. */
  arg: string;
  /** Relative to the project. */
  path: string;
  sha256: string;
  /** In octal, as `0644`. */
  mode: string;
  /** Where it leads, if it is a symbolic link. */
  link?: string;
}

export interface RunPayload<V = Json> extends Payload<V> {
  /** 2, 3, ... for a retry. */
  attempt?: number;
  /** How long to wait before running it. */
  delaySeconds?: number;
  files?: SentFile[];
  /** The file or folder that `arg` names. With a slash at its end, it stands for the folder's contents. */
  sends?: {
    arg: string;
    path: string;
    emptyFolders?: string[];
    /** An earlier task may have changed it on the controller, and then the executor's own copy is the one to send. */
    mayBeRewritten?: true;
  };
}

export type RunNeed = (Need & { delaySeconds?: number }) | { kind: 'reveal' };

export interface RunProgress<V = Json> {
  runId: string;
  revision: string;
  state: RunState;
  next: RunPayload<V>[];
  needs?: RunNeed[];
  /** What stopped the whole run. */
  cause?: Diagnostic;
  hosts: Record<string, HostRecap>;
}
