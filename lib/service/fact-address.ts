import type { FactCache } from '../facts/cache.js';
import type { Backend } from './backend.js';

export const DEFAULT_FACT_SCOPE = 'default';

export interface FactAddress {
  readonly project: string;
  readonly factScope?: string | undefined;
}

export function openFactCache(
  { project, factScope = DEFAULT_FACT_SCOPE }: FactAddress,
  backend: Backend,
): Promise<FactCache> {
  return backend.factCache(project, factScope);
}
