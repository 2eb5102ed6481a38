import { ancestry, type Commit, readCommit } from "../git/commits.ts";
import { entryAt, readTree } from "../git/trees.ts";
import { covers, type Token } from "./access.ts";
import { type Rule, type Ruleset, settingsOf } from "./settings.ts";
import type { RepoState } from "./state.ts";

const WORKFLOWS = ".github/workflows";

export function inForce(repo: RepoState, branch: string): Ruleset[] {
  const matches = (pattern: string) => {
    if (pattern.endsWith("/**/*")) return `refs/heads/${branch}`.startsWith(pattern.slice(0, -"**/*".length));
    if (/[*?[]/.test(pattern)) throw new Error("this wildcard in a ruleset is not implemented");
    return ["~ALL", `refs/heads/${branch}`, ...(branch === "main" ? ["~DEFAULT_BRANCH"] : [])].includes(pattern);
  };
  return settingsOf(repo).rulesets.filter(({ enforcement, target = "branch", conditions }) => {
    const { include = [], exclude = [] } = conditions?.ref_name ?? {};
    return enforcement === "active" && target === "branch" && include.some(matches) && !exclude.some(matches);
  });
}

export function mayBypass({ bypass_actors = [] }: Ruleset, { app }: Token): boolean {
  return bypass_actors.some(
    ({ actor_type, actor_id, bypass_mode }) =>
      actor_type === "Integration" && actor_id === app?.id && bypass_mode !== "pull_request",
  );
}

export const mayChangeWorkflows = ({ app, permissions }: Token): boolean =>
  !app || covers(permissions?.workflows, "write");

/** Why GitHub would not let the token move the branch to this commit, by git or through the API. */
export function pushRefusal(repo: RepoState, token: Token, branch: string, to: string): string | undefined {
  const workflow = mayChangeWorkflows(token) ? undefined : newWorkflow(repo, to);
  if (workflow)
    return `refusing to allow a GitHub App to create or update workflow \`${workflow}\` without \`workflows\` permission`;

  const classic = settingsOf(repo).protection[branch];
  const rules = inForce(repo, branch).flatMap((ruleset) => (mayBypass(ruleset, token) ? [] : (ruleset.rules ?? [])));
  if (classic?.signatures) rules.push({ type: "required_signatures" });
  if (classic?.pullRequest) rules.push({ type: "pull_request" });
  if (rules.length === 0) return undefined;
  const tip = repo.branches.get(branch);
  const old = new Set((tip ? [tip] : [...repo.branches.values()]).flatMap((oid) => [...ancestry(repo.git, oid)]));
  const commits = [...ancestry(repo.git, to)].filter((oid) => !old.has(oid)).map((oid) => readCommit(repo.git, oid));
  const broken = rules.flatMap((rule) => violation(repo, rule, branch, commits) || []);
  if (broken.length === 0) return undefined;
  return [`GH013: Repository rule violations found for refs/heads/${branch}.`, ...broken].join("\n- ");
}

/** A workflow of the commit that no branch has with the same path and content. */
function newWorkflow({ git, branches }: RepoState, commit: string): string | undefined {
  const at = (oid: string, path: string) => entryAt(git, readCommit(git, oid).tree, path)?.oid;
  const folder = at(commit, WORKFLOWS);
  return (folder ? readTree(git, folder) : [])
    .map(({ name }) => `${WORKFLOWS}/${name}`)
    .find((path) => ![...branches.values()].some((tip) => at(tip, path) === at(commit, path)));
}

function violation(
  repo: RepoState,
  { type, parameters = {} }: Rule,
  branch: string,
  commits: Commit[],
): string | false {
  const exists = repo.branches.has(branch);
  const pattern = String(parameters.pattern);
  const mustMatch = (what: string, texts: string[]) => {
    const matches = (text: string) =>
      ({
        starts_with: () => text.startsWith(pattern),
        ends_with: () => text.endsWith(pattern),
        contains: () => text.includes(pattern),
        regex: () => new RegExp(pattern).test(text),
      })[String(parameters.operator)]?.();
    return (
      texts.some((text) => matches(text) === Boolean(parameters.negate)) &&
      `${what} must match a given pattern: ${pattern}`
    );
  };
  switch (type) {
    case "creation":
      return !exists && "Cannot create ref due to creations being restricted.";
    case "update":
      return exists && "Cannot update this protected ref.";
    case "pull_request":
      return exists && "Changes must be made through a pull request.";
    case "required_status_checks":
      return (exists || !parameters.do_not_enforce_on_create) && "Required status checks are expected.";
    case "required_signatures":
      return commits.some(({ oid }) => !repo.webCommits.has(oid)) && "Commits must have verified signatures.";
    case "required_linear_history":
      return commits.some(({ parents }) => parents.length > 1) && "This branch must not contain merge commits.";
    case "branch_name_pattern":
      return mustMatch("Branch name", exists ? [] : [branch]);
    case "commit_message_pattern":
      return mustMatch(
        "Commit message",
        commits.map(({ message }) => message),
      );
    case "commit_author_email_pattern":
      return mustMatch(
        "Commit author email",
        commits.map(({ author }) => author.email),
      );
    case "committer_email_pattern":
      return mustMatch(
        "Committer email",
        commits.map(({ committer }) => committer.email),
      );
    default:
      throw new Error(`the rule ${type} is not implemented for pushes`);
  }
}
