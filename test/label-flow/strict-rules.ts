import { execFileSync } from "node:child_process";
import { settingsOf } from "../support/github/model/settings.ts";

export const SIGNED = { type: "required_signatures" };
export const pattern = (type: string, operator: string, text: string, negate = false) => ({
  type: `${type}_pattern`,
  parameters: { operator, pattern: text, negate },
});

/** Adds a ruleset, by default for every branch, and returns it for the test to edit. */
export function addRuleset(repo, rules: object[], include = "~ALL", more = {}) {
  const ruleset = {
    name: "Strict",
    enforcement: "active",
    conditions: { ref_name: { include: [include], exclude: [] } },
    rules,
    ...more,
  };
  settingsOf(repo).rulesets.push(ruleset);
  return ruleset;
}

export const gitIn = (repo, ...args: string[]) =>
  execFileSync("git", ["--git-dir", repo.gitDir, ...args], { encoding: "utf8" }).trim();

/** Whether GitHub has verified each commit that the branch adds to main, oldest first. */
export async function signatures({ octokit, params }, branch: string): Promise<boolean[]> {
  const { data } = await octokit.rest.repos.compareCommitsWithBasehead({ ...params, basehead: `main...${branch}` });
  return data.commits.map(({ commit }) => commit.verification.verified);
}
