export * from './changed-field';
export * from './cluster-state';
export * from './json-lines';
export * from './plan-totals';
export * from './precondition';
export * from './text-diff';
export * from './wording';
