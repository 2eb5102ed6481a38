export interface KnownBot {
  readonly login: string;
  /** Files that show it is in use. */
  readonly files?: readonly string[];
  /** Text in the pre-commit config or a workflow that shows it. */
  readonly text?: RegExp;
}

const RENOVATE_FILES = ["renovate.json", ".github/renovate.json", ".renovaterc.json"].flatMap((it) => [it, `${it}5`]);

/** Bots that make routine changes on their own. No coding agent belongs here, since people tell it what to write. */
export const ROUTINE_BOTS: readonly KnownBot[] = [
  { login: "dependabot[bot]", files: [".github/dependabot.yml", ".github/dependabot.yaml"] },
  { login: "renovate[bot]", files: [...RENOVATE_FILES, ".renovaterc"] },
  { login: "pre-commit-ci[bot]", text: /^ci:/m },
  { login: "pre-commit-ci-lite[bot]", text: /uses: *["']?pre-commit-ci\/lite-action/ },
  { login: "autofix-ci[bot]", text: /uses: *["']?autofix-ci\/action/ },
  { login: "release-please[bot]", files: [".github/release-please.yml"] },
  { login: "allcontributors[bot]", files: [".all-contributorsrc"] },
  { login: "imgbot[bot]", files: [".imgbotconfig"] },
  { login: "depfu[bot]" },
  { login: "transifex-integration[bot]" },
];

/** Release and update tools that open pull requests with GITHUB_TOKEN, as any writer's workflow can. */
export const WORKFLOW_BOT: KnownBot = {
  login: "github-actions[bot]",
  text: /uses: *["']?(\S+\/release-please-action|changesets\/action|release-plz\/|peter-evans\/create-pull-request)/,
};
