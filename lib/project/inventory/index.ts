export type { Evaluate, EvaluationTarget } from './constructed.js';
export { Inventory } from './inventory.js';
export type { List } from './listing.js';
export { isPassedOver, loadInventory } from './load.js';
export type { Group, Host } from './members.js';
export { groupsInJoiningOrder, shortName } from './members.js';
export type { SourceServices } from './source-file.js';
