/** How long a run is kept, from its start. The lifecycle rule of the stack's bucket is a day longer. */
export const RUN_LIFETIME_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

export interface LogEntry {
  readonly index: number;
  readonly bytes: Uint8Array;
}

/** The runs of one project, as named logs. An entry is written once, whole or not at all, and never changes. */
export interface RunStore {
  /** The entries from `first` to `last`, or to the end, in order. Expired ones may be among them. */
  read(log: string, first: number, last?: number): Promise<LogEntry[]>;
  /**
   * @param expiresAt Epoch milliseconds after which the store may delete the entry.
   * @returns false if the index is taken, which may be by this very write where its first reply was lost.
   */
  write(log: string, entry: LogEntry, expiresAt: number): Promise<boolean>;
}
