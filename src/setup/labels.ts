import { normalizeLabel, VERIFY_LABEL } from "../config/labels.ts";

export interface Label {
  readonly name: string;
  readonly color: string;
  readonly description: string;
}

const RECIPE_LABELS: readonly Label[] = [
  { name: "swarm:pair", color: "c2e0c6", description: "Use at least the pair recipe" },
  { name: "swarm:team", color: "fef2c0", description: "Use at least the team recipe" },
  { name: "swarm:full", color: "f9d0c4", description: "Use the full recipe" },
];

const COMMAND_LABELS: readonly Label[] = [
  { name: "swarm", color: "fbca04", description: "Have agents turn this issue into a pull request" },
  { name: "swarm:epic", color: "d4c5f9", description: "Have agents plan this issue as an epic" },
  { name: "swarm:continue", color: "0e8a16", description: "Approve the plan, or resume a stopped run" },
  { name: "swarm:review", color: "1d76db", description: "Have agents review this pull request" },
  { name: "swarm:fix", color: "d93f0b", description: "Have agents address the feedback and failed checks" },
];

const VOUCH_LABEL: Label = {
  name: "swarm:vouch",
  color: "bfdadc",
  description: "The author vouches for the others' work",
};

const VERIFY_LABELS: readonly Label[] = [
  { name: VERIFY_LABEL, color: "5319e7", description: "Show what this pull request's tests prove" },
];

export function missingLabels(
  existing: readonly string[],
  features: { agents: boolean; verify: boolean; mutualReview: boolean },
): Label[] {
  const have = new Set(existing.map(normalizeLabel));
  const wanted = [
    ...RECIPE_LABELS,
    ...(features.agents ? COMMAND_LABELS : []),
    ...(features.verify ? VERIFY_LABELS : []),
    ...(features.mutualReview ? [VOUCH_LABEL] : []),
  ];
  return wanted.filter(({ name }) => !have.has(name));
}
