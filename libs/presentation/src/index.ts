export * from './changed-field';
export * from './cluster-state';
export * from './json-lines';
export * from './plan-totals';
export * from './wording';
