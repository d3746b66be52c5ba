export const figure = (value: number) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
export const time = (seconds: number) => (seconds < 1 ? `${figure(seconds * 1000)} ms` : `${figure(seconds)} s`);
export const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);

export const versus = (work: string, ours: number, theirs: number) =>
  row(work, time(ours), `ansible-core, ${time(theirs)}`, `${figure(theirs / ours)} times faster`);

export const beside = (work: string, seconds: number, other: string, otherSeconds: number) =>
  row(work, time(seconds), `${other}, ${time(otherSeconds)}`, `${figure(seconds / otherSeconds)} times as long`);

export const memory = (work: string, kilobytes: number) =>
  row(`Peak memory, ${work}`, `${figure((kilobytes * 1024) / 1e6)} MB`, '', '');
