import type { BranchRule } from "../../github/branch-rules.ts";
import { commitMessage } from "../../run/rules/commit-message.ts";

// What a branch's rules mean for the commits that a run will make.

export const ACTIONS_BOT = {
  name: "github-actions[bot]",
  email: "41898282+github-actions[bot]@users.noreply.github.com",
};
/** The committer of a commit that GitHub signs. */
const GITHUB_EMAIL = "noreply@github.com";
/** Syntax of GitHub's regular expressions (RE2) that JavaScript would accept and read in another way. */
const RE2_ONLY = /\\[AzpPQC]|\\x\{|\[:\^?\w+:\]/;

/** What is known of a push before the agents have run. */
export interface PlannedPush {
  readonly branch: string;
  readonly creates: boolean;
  /** Whether it holds a merge of the base branch. */
  readonly merges: boolean;
  /** Samples of its commit messages. A rule counts as broken only if it refuses every one. */
  readonly messages: readonly string[];
}

export function withoutSignOff(message: string): string {
  return message.trimEnd().replace(/\n\nSigned-off-by: .*$/, "");
}

export function hasSignOff(message: string): boolean {
  return withoutSignOff(message) !== message.trimEnd();
}

export function asksForSignOff({ type, parameters }: BranchRule): boolean {
  return (
    type === "commit_message_pattern" &&
    !parameters?.negate &&
    /signed.{1,2}off.{1,2}by/i.test(parameters?.pattern ?? "")
  );
}

/** How the rule stops a push by `GITHUB_TOKEN`, if it does. The text follows the words "the ruleset". */
export function violation(rule: BranchRule, push: PlannedPush): string | undefined {
  const { creates } = push;
  const { operator = "", pattern, negate, do_not_enforce_on_create } = rule.parameters ?? {};
  const unlessAllowed = (what: string, texts: readonly string[]): string | undefined =>
    texts.some((text) => mayAllow(rule, text))
      ? undefined
      : `${negate ? "forbids" : "allows only"} ${what} that ${operator === "regex" ? "matches" : operator.replace("_", " ")} \`${pattern}\``;
  switch (rule.type) {
    case "creation":
      return creates ? "restricts who creates the branch" : undefined;
    case "update":
      return creates ? undefined : "restricts who pushes";
    case "pull_request":
    case "merge_queue":
      return creates ? undefined : "takes changes only through a pull request";
    case "required_status_checks":
      return creates && do_not_enforce_on_create ? undefined : "takes only commits whose checks have already passed";
    case "required_deployments":
      return creates ? undefined : "takes only commits that have been deployed";
    case "required_linear_history":
      return push.merges ? "forbids the merge commit that brings in the base branch" : undefined;
    case "branch_name_pattern":
      return creates ? unlessAllowed("a name", [push.branch, `refs/heads/${push.branch}`]) : undefined;
    case "commit_author_email_pattern":
      return unlessAllowed("an author's address", [ACTIONS_BOT.email]);
    case "committer_email_pattern":
      return unlessAllowed("a committer's address", [ACTIONS_BOT.email, GITHUB_EMAIL]);
    case "commit_message_pattern":
      return unlessAllowed("a commit message", push.messages);
    default:
      return undefined;
  }
}

/** Agents word the messages, so the title of the issue or pull request stands in for their subjects. */
export function likelyMessages(title: string, signOff: boolean): string[] {
  return [title, "Update the code"].flatMap((subject) =>
    (["feat", "fix"] as const).flatMap((type) =>
      [true, false].map((conventionalCommits) =>
        commitMessage(
          { title: subject, type, role: "implementer", explanation: "" },
          { id: "1", author: ACTIONS_BOT, conventionalCommits },
          signOff,
        ),
      ),
    ),
  );
}

/** True as well for a pattern that cannot be judged here. */
function mayAllow({ parameters: { operator, pattern = "", negate = false } = {} }: BranchRule, text: string): boolean {
  if (operator === "starts_with") return text.startsWith(pattern) !== negate;
  if (operator === "ends_with") return text.endsWith(pattern) !== negate;
  if (operator === "contains") return text.includes(pattern) !== negate;
  if (operator !== "regex" || RE2_ONLY.test(pattern)) return true;
  try {
    return ["", "m"].some((flags) => new RegExp(pattern, flags).test(text) !== negate);
  } catch {
    return true;
  }
}
