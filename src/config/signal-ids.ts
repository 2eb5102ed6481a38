/**
 * The signals that a plan reports, and that the config and a recipe may name. A plan breaks ties in this order. Each is a
 * key of `SIGNAL_RULES` in plan/risk/signals/index.ts. After a change here, run `npm run schema`.
 */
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
