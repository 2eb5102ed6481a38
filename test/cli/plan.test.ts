import { describe, expect, it } from "vitest";
import { scratch, scratchRepository } from "../support/scratch.ts";

const MIGRATION = { "db/migrate/0042_sessions.sql": "ALTER TABLE sessions DROP COLUMN token;\n" };

function planOf({ status, stdout, stderr }) {
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}
const filesOf = (result) =>
  planOf(result)
    .waves.flatMap(({ tasks }) => tasks.flatMap(({ files }) => files))
    .sort();

/** `feature` has two commits, and main has moved on since it left. */
function branched() {
  const repository = scratchRepository();
  const { git, commit } = repository;
  git("branch", "feature");
  commit("Move on", { "elsewhere.txt": "x\n" });
  git("switch", "feature");
  commit("Drop the token column", MIGRATION);
  commit("Explain it", { "docs/sessions.md": "Gone.\n" });
  return repository;
}
const BRANCH_FILES = ["db/migrate/0042_sessions.sql", "docs/sessions.md"];

describe("planning commits", () => {
  it("starts from the merge base, and prints the documented JSON", () => {
    const result = branched().swarmgate(["plan", "--base", "main", "--head", "feature", "--json"]);
    expect(filesOf(result)).toEqual(BRANCH_FILES);
    const plan = planOf(result);
    expect(Object.keys(plan)).toEqual([
      "recipe",
      "reasons",
      "risk",
      "review_order",
      "reviewers",
      "roles",
      "route",
      "score_export",
      "waves",
    ]);
    expect(plan).toMatchObject({ recipe: "full", risk: { level: "high" } });
    expect(result.stderr).toBe("");
  });

  it("with no argument plans the current branch, from a subfolder or a detached HEAD too", () => {
    const { git, swarmgate } = branched();
    expect(filesOf(swarmgate(["plan", "--json"], { cwd: "docs" }))).toEqual(BRANCH_FILES);
    git("switch", "--detach");
    const result = swarmgate(["plan", "--json"]);
    expect(filesOf(result)).toEqual(BRANCH_FILES);
    expect(result.stderr).toBe("Planning HEAD against main.\n");
  });

  it("on the default branch plans the last commit, be it the first, a merge or empty", () => {
    expect(filesOf(scratchRepository().swarmgate(["plan", "--json"]))).toEqual(["README.md"]);
    const { git, commit, swarmgate } = branched();
    git("switch", "main");
    git("merge", "feature", "-m", "Merge");
    expect(filesOf(swarmgate(["plan", "--json"]))).toEqual(BRANCH_FILES);
    commit("Nothing");
    expect(filesOf(swarmgate(["plan", "--json"]))).toEqual([]);
  });

  it("reads a bare repository's config from HEAD", () => {
    const { git, commit, swarmgate } = scratchRepository();
    commit("Configure", { ".github/swarm.yml": "risk: { rules: { paths: notes, recipe: team } }" });
    commit("Note", { "notes/a.txt": "a\n" });
    git("clone", "--bare", ".", "../bare.git");
    expect(planOf(swarmgate(["plan", "--json"], { cwd: "../bare.git" })).recipe).toBe("team");
  });

  it("says that uncommitted work is left out, and leaves it alone", () => {
    const { git, write, swarmgate } = branched();
    write({ "README.md": "Changed\n" });
    const result = swarmgate(["plan", "--json"]);
    expect(filesOf(result)).toEqual(BRANCH_FILES);
    expect(result.stderr).toContain("Uncommitted work is left out");
    expect(git("status", "--porcelain")).toBe("M README.md");
  });

  it("gives the same plan whatever the user's git config says", () => {
    const { git, commit, write, swarmgate } = branched();
    git("mv", "README.md", "LÉAME.md");
    commit("Rename", { "a/b.bin": Buffer.from([0, 1, 2]), "b/crlf.js": "a\r\n\r\nb\r\n" });
    const before = planOf(swarmgate(["plan", "--json"]));
    const settings = `color.ui=always diff.noprefix=true diff.mnemonicPrefix=true diff.external=false diff.relative=true
      diff.renames=false diff.context=0 diff.suppressBlankEmpty=true diff.odd.textconv=false diff.odd.command=false
      core.quotePath=false log.showSignature=true format.pretty=oneline i18n.logOutputEncoding=UTF-16`;
    for (const setting of settings.split(/\s+/)) git("config", "--global", ...setting.split("="));
    write({ ".git/info/attributes": "* diff=odd\n" });
    const after = swarmgate(["plan", "--json"], { cwd: "docs" });
    expect(planOf(after)).toEqual(before);
    expect(filesOf(after)).toEqual(["LÉAME.md", "a/b.bin", "b/crlf.js", ...BRANCH_FILES]);
  });

  it("takes a branch that starts with a dash by its full name, and one named like a folder", () => {
    const { git, swarmgate } = branched();
    git("update-ref", "refs/heads/-old", "main");
    git("branch", "docs");
    expect(filesOf(swarmgate(["plan", "--base", "refs/heads/-old", "--head", "docs", "--json"]))).toEqual(BRANCH_FILES);
  });

  it("prints the comment with --markdown, with links if the remote is on GitHub", () => {
    const project = branched();
    const finding = "- Migration: [`db/migrate/0042_sessions.sql:1`](https://github.com/acme/shop/blob/";
    expect(project.swarmgate(["plan", "--markdown"]).stdout).toContain("- Migration: `db/migrate/0042_sessions.sql:1`");
    project.git("remote", "add", "origin", "https://token@github.com/acme/shop.git");
    expect(project.swarmgate(["plan", "--markdown"]).stdout).toContain(finding);
  });

  it("prints text that names the recipe, the evidence and the team", () => {
    const { stdout } = branched().swarmgate(["plan"]);
    expect(stdout).toMatch(/^Swarm plan: full, risk \d+\/100 \(high\)\n.*Migration: db\/migrate\/0042_sessions\.sql/s);
    expect(stdout).toMatch(/\n +planner +planner +read-only/);
  });
});

describe("planning without commits", () => {
  it("reads a diff from a file or standard input, outside any repository", () => {
    const diff = `${branched().git("diff", "main...feature")}\n`;
    const { write, swarmgate } = scratch();
    write({ "change.diff": `\uFEFF${diff.replaceAll("\n", "\r\n")}` });
    expect(filesOf(swarmgate(["plan", "--diff", "change.diff", "--json"]))).toEqual(BRANCH_FILES);
    expect(filesOf(swarmgate(["plan", "--diff", "-", "--json"], { input: diff, path: "" }))).toEqual(BRANCH_FILES);
  });

  it("plans a title as an issue, with its body and labels", () => {
    const { swarmgate } = scratch();
    const plan = (args, input) => planOf(swarmgate(["plan", "--json", "--title", "Fix it", ...args], { input }));
    expect(plan([])).toMatchObject({ recipe: "pair", waves: [{ id: "T" }, { id: "I" }] });
    expect(plan(["--label", "Swarm: Team", "--label", "bug"]).recipe).toBe("team");
    expect(plan(["--body-file", "-"], "SQL injection vulnerability in the login form").recipe).toBe("full");
  });
});

describe("bad input exits 2 with a message and no stack trace", () => {
  function expectRefusal({ status, stdout, stderr }, message) {
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }

  it.each([
    ["plan --base mian", "`mian` names no commit here. Did you mean `main`?"],
    ["plan --base main --head HEAD~9", "`HEAD~9` names no commit here."],
    ["plan --base nowhere", "`nowhere` names no commit here. Check the name"],
    ["plan --base HEAD:README.md", "names no commit here."],
    ["plan --base --output=x", "starts with a dash"],
    ["plan --base main...HEAD", "is a range"],
    ["plan --base main", "has no commit that `main` lacks"],
    ["plan --base=", "--base is empty"],
    ["plan --title=", "--title is empty"],
    ["plan --head main", "--head needs --base"],
    ["plan --base main --diff x", "Give only one"],
    ["plan --diff - --body-file -", "cannot both read"],
    ["plan --diff README.md", "README.md: This is not a diff."],
    ["plan --diff - --json", "standard input: The diff is empty."],
    ["plan --diff nowhere", "nowhere: There is no such file."],
    ["plan --diff .git", ".git: This is a folder."],
    ["plan --bsae main", "Did you mean --base?"],
    ["plan main", "too many arguments"],
    ["plna", "Did you mean plan?"],
    ["gate", "--pr"],
  ])("%s", (command, message) => {
    expectRefusal(scratchRepository().swarmgate(command.split(" ")), message);
  });

  it.each(["init --format", "init --no-force", "unregister"])("%s gets the help, and no guess", (command) => {
    const { stderr } = scratchRepository().swarmgate(command.split(" "));
    expect(stderr).toContain("Usage: swarmgate");
    expect(stderr).not.toContain("Did you mean");
  });

  it("outside a repository, without git, and before the first commit", () => {
    const { git, swarmgate } = scratch();
    expectRefusal(swarmgate(["plan"]), "Run this in a git repository");
    git("init");
    expectRefusal(swarmgate(["plan"]), "HEAD has no commit yet");
    expectRefusal(swarmgate(["plan"], { path: "/nowhere" }), "git was not found");
  });

  it("in a shallow clone that lacks the history", () => {
    const { root, git, swarmgate } = branched();
    git("clone", "--depth=1", "--no-single-branch", `file://${root}`, "../shallow");
    expectRefusal(swarmgate(["plan", "--base", "origin/main"], { cwd: "../shallow" }), "git fetch --unshallow");
    expectRefusal(swarmgate(["plan"], { cwd: "../shallow" }), "git fetch --unshallow");
  });

  it("past a size limit", () => {
    const { commit, swarmgate } = scratchRepository();
    commit("Large", { "large.txt": `${"x".repeat(999)}\n`.repeat(51_000) });
    expectRefusal(swarmgate(["plan"]), "past the limit of 50 MB");
    expectRefusal(swarmgate(["plan", "--diff", "large.txt"]), "past the limit of 50 MB");
    expectRefusal(swarmgate(["plan", "--title", "x", "--body-file", "large.txt"]), "past the limit of 256 kB");
  });

  it("with a broken config", () => {
    const { write, swarmgate } = scratchRepository();
    write({ ".github/swarm.yml": "\ncoment: off" });
    expectRefusal(swarmgate(["plan"]), ".github/swarm.yml:2: Unknown key `coment`. Did you mean `comment`?");
  });
});

it("answers --help and --version", () => {
  const { swarmgate } = scratch();
  expect(swarmgate(["plan", "--help"])).toMatchObject({ status: 0, stdout: expect.stringContaining("--body-file") });
  expect(swarmgate(["--version"])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
});

it("says that it does not plan the recipe that swarm:epic starts", () => {
  const stderrWith = (label) => scratch().swarmgate(["plan", "--title", "Build a shop", "--label", label]).stderr;
  expect(stderrWith("Swarm: Epic")).toContain("would start the recipe epic");
  expect(stderrWith("swarm:full")).toBe("");
});

it("follows a usage error with the command's options", () => {
  expect(scratch().swarmgate(["plan", "main"])).toMatchObject({ status: 2, stderr: expect.stringContaining("--base") });
});
