/** What a change can be risky for. Risk raises these, and recipes name them in `when`. */
export const SIGNAL_IDS = [
  "security",
  "migration",
  "release",
  "schema",
  "public-api",
  "dependencies",
  "ci-infra",
  "performance",
  "types",
  "ui",
  "size",
  "spread",
  "missing-tests",
  "weakened-tests",
] as const;

export type SignalId = (typeof SIGNAL_IDS)[number];
