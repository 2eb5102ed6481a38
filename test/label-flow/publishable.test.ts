import { expect, test } from "vitest";
import { settingsOf } from "../support/github/model/settings.ts";
import { startLoop } from "./loop.ts";
import { addRuleset, pattern, SIGNED } from "./strict-rules.ts";

const { github, setUp } = await startLoop();

test.each([
  [{ type: "creation" }, "restricts who creates the branch"],
  [
    {
      type: "required_status_checks",
      parameters: { required_status_checks: [], strict_required_status_checks_policy: false },
    },
    "checks have already passed",
  ],
  [pattern("branch_name", "starts_with", "feature/"), "allows only a name that starts with feature/"],
  [pattern("commit_message", "regex", "^[A-Z]+-\\d+"), "allows only a commit message that matches"],
  [pattern("commit_author_email", "ends_with", "@acme.example"), "allows only an author's address"],
  [pattern("committer_email", "contains", "noreply", true), "forbids a committer's address"],
])("the rule %j is found before the run, and the way out works", async (rule, reason) => {
  const { repo, issue, authorise, runComment } = setUp();
  const ruleset = addRuleset(repo, [rule]);
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toBeUndefined();
  expect(runComment(issue)).toContain(reason);
  expect(runComment(issue)).toContain("exclude swarm/**/* from that ruleset");

  ruleset.conditions.ref_name.exclude.push("refs/heads/swarm/**/*");
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ kind: "start" });
});

test.each([
  SIGNED,
  { type: "pull_request" },
  { type: "required_linear_history" },
  pattern("commit_message", "contains", "Signed-off-by:"),
  pattern("commit_message", "regex", "^(feat|fix|test): "),
  pattern("commit_message", "regex", "(?i)^ADD"),
])("the rule %j refuses no run on an issue", async (rule) => {
  const { repo, issue, authorise } = setUp();
  addRuleset(repo, [rule]);
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ kind: "start" });
});

test("an App may be able to bypass a rule, so its run starts", async () => {
  const files = { ".github/workflows/swarm-run.yml": "with:\n  private-key: the-secret\n" };
  const { repo, issue, authorise } = setUp([], { files });
  addRuleset(repo, [{ type: "creation" }]);
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ kind: "start" });
});

test("rules that the token may not read refuse nothing", async () => {
  const { repo, issue, authorise } = setUp();
  addRuleset(repo, [{ type: "creation" }]);
  github.intercept(
    ({ path }) => path.includes("/rules/branches/"),
    () => ({ status: 403, body: { message: "Upgrade to GitHub Pro" } }),
  );
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ kind: "start" });
});

test("nor does a ruleset of which GitHub does not say whether the token may bypass it", async () => {
  const { repo, issue, authorise } = setUp();
  addRuleset(repo, [{ type: "creation" }]);
  github.intercept(
    ({ path }) => path.endsWith("/rulesets/1"),
    () => ({ status: 200, body: { name: "Strict" } }),
  );
  issue.label("alice", "swarm");
  expect(await authorise(issue)).toMatchObject({ kind: "start" });
});

test.each([
  ["a branch named swarm", (repo) => repo.push("bob", null, { branch: "swarm" }), "Rename or delete swarm."],
  ["an archived repository", (repo) => Object.assign(settingsOf(repo), { archived: true }), "Unarchive it"],
])("%s is found before the run", async (_name, arrange, reason) => {
  const { repo, issue, authorise, runComment } = setUp();
  issue.label("alice", "swarm");
  arrange(repo);
  expect(await authorise(issue)).toBeUndefined();
  expect(runComment(issue)).toContain(reason);
});

test("a fix is refused if its branch takes changes only through a pull request", async () => {
  const { repo, authorise, runComment } = setUp();
  const pr = repo.openPull("carol", { "a.txt": "a\n" });
  pr.comment("alice", "Rename it.");
  addRuleset(repo, [{ type: "pull_request" }]);
  pr.label("alice", "swarm:fix");
  expect(await authorise(pr)).toBeUndefined();
  expect(runComment(pr)).toMatch(/only through a pull request.*from a branch without that rule/);
});
