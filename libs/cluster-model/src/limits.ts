const MIB = 2 ** 20;

/** docs/spec.md states these, and a test holds it to them. */
export const LIMITS = {
  /** With `manifestBytes`, under half of the API's largest body: JSON doubles each quote and line break. */
  specBytes: 8 * MIB,
  manifestBytes: 20 * MIB,
  /** Parsing takes memory by the token, however short each is. */
  tokens: 1_000_000,
  depth: 64,
  aliasedValues: 200_000,
  aliasedBytes: 8 * MIB,
  groups: 200,
  machines: 500,
  addons: 500,
  userdataPlugins: 100,
  /** Each group's bundle has its own copy of the Cluster's hooks, files and settings. */
  repeatedBytes: 64 * MIB,
  problems: 200,
} as const;

export function formatMiB(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
