import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch, scratchRepository } from "../support/scratch.ts";

const MIGRATION = { "db/migrate/0042_sessions.sql": "ALTER TABLE sessions DROP COLUMN token;\n" };

function jsonOf({ status, stdout, stderr }) {
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout);
}
const outline = ({ commits }) => commits.map(({ title, recipe }) => `${recipe} ${title}`);

function history() {
  const repository = scratchRepository();
  repository.commit("Keep sessions longer", { "src/auth/keep.ts": "const days = 2;\n" });
  repository.commit("Round totals", { "src/billing/total.ts": "round();\n" });
  repository.commit("Drop the token", { ...MIGRATION, "src/auth/keep.ts": "const days = 3;\n" });
  return repository;
}

describe("swarmgate backtest", () => {
  it("judges every commit, newest first and down to the root, in the documented JSON", () => {
    const { git, swarmgate } = history();
    const result = jsonOf(swarmgate(["backtest", "--json"]));
    expect(outline(result)).toEqual([
      "full Drop the token",
      "pair Round totals",
      "full Keep sessions longer",
      "pair Start",
    ]);
    expect(Object.keys(result)).toEqual(["recipes", "causes", "commits", "skipped"]);
    expect(Object.keys(result.commits[0])).toEqual(["commit", "title", "recipe", "score", "reasons"]);
    expect(result.recipes).toEqual({ pair: 2, team: 0, full: 2 });
    expect(result.causes[0]).toEqual({
      kind: "signal",
      name: "security",
      recipe: "full",
      commits: 2,
      decisive: 1,
      examples: [{ path: "src/auth/", commits: 2, commit: git("rev-parse", "HEAD") }],
    });
  });

  it("applies the working tree's config before it is committed, and names a rule that never fires", () => {
    const { write, swarmgate } = history();
    const rules = "[{ paths: src/billing/, recipe: team }, { paths: src/biling/, recipe: full }]";
    write({ ".github/swarm.yml": `risk: { ignore: src/auth/, rules: ${rules} }` });
    const { stdout } = swarmgate(["backtest", "--last", "3"], { cwd: "src" });
    expect(stdout).toContain("3 commits: pair 1 (33%), team 1 (33%), full 1 (33%)");
    expect(stdout).toContain("The rule for src/billing/ asked for team in 1 commit, and was the only reason in 1");
    expect(stdout).toContain("The rule for src/biling/ never fired.");
    expect(stdout).not.toContain("security");
  });

  it("takes a merged branch as one change, under its pull request's title", () => {
    const { git, commit, swarmgate } = scratchRepository();
    git("switch", "-c", "topic");
    commit("One", { "src/a.ts": "a();\n" });
    commit("Two", { "src/b.ts": "b();\n" });
    git("switch", "main");
    commit("Move on", MIGRATION);
    git("merge", "topic", "-m", "Merge pull request #7 from bob/topic\n\nfeat!: drop the callback");
    expect(outline(jsonOf(swarmgate(["backtest", "--json"])))).toEqual([
      "team feat!: drop the callback",
      "full Move on",
      "pair Start",
    ]);
  });

  it("counts a change to Swarmgate's own setup as a safeguard", () => {
    const { commit, swarmgate } = scratchRepository();
    commit("Set up", { ".github/swarm.yml": "version: 1\n" });
    expect(jsonOf(swarmgate(["backtest", "--json"])).causes).toMatchObject([
      { kind: "safeguard", decisive: 1, examples: [{ path: ".github/" }] },
    ]);
  });

  it("leaves out the commit at which a shallow clone ends, and says so", () => {
    const { root, git, swarmgate } = history();
    git("clone", "--depth=2", `file://${root}`, "two");
    const result = swarmgate(["backtest", "--json"], { cwd: "two" });
    expect(outline(jsonOf(result))).toEqual(["full Drop the token"]);
    expect(result.stderr).toContain("git fetch --unshallow");
    expect(swarmgate(["backtest", "--last", "1"], { cwd: "two" }).stderr).toBe("");

    git("clone", "--depth=1", `file://${root}`, "one");
    expect(swarmgate(["backtest"], { cwd: "one" })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("shallow"),
    });
  });

  it("skips a commit past the size limit, and judges the rest", () => {
    const { commit, swarmgate } = scratchRepository();
    commit("Import the world", { "world.txt": `${"x".repeat(999)}\n`.repeat(51_000) });
    const result = jsonOf(swarmgate(["backtest", "--json"]));
    expect(outline(result)).toEqual(["pair Start"]);
    expect(result.skipped).toMatchObject([
      { title: "Import the world", reason: "The diff of this commit is past the limit of 50 MB." },
    ]);
  });

  it("skips a commit whose files the clone lacks", () => {
    const { root, git, swarmgate } = history();
    const blob = git("rev-parse", "HEAD:src/billing/total.ts");
    rmSync(join(root, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    // Git would fall back on the working tree's copy.
    rmSync(join(root, "src/billing/total.ts"));
    const { commits, skipped } = jsonOf(swarmgate(["backtest", "--json"]));
    expect(commits).toHaveLength(3);
    expect(skipped).toMatchObject([{ title: "Round totals", reason: expect.stringContaining("may lack") }]);
  });

  it("prints a title as text", () => {
    const { commit, swarmgate } = scratchRepository();
    commit("\x1b[2J ::error::gone");
    const { stdout } = swarmgate(["backtest"]);
    expect(stdout).toContain("\\u{1b}[2J : :error::gone");
  });

  it.each(["0", "-3", "2.5", "ten", "", "1e3", "10001"])("refuses --last %j", (last) => {
    expect(scratchRepository().swarmgate(["backtest", `--last=${last}`])).toMatchObject({
      status: 2,
      stdout: "",
      stderr: expect.stringContaining("a whole number from 1 to 10000"),
    });
  });

  it("says what is missing: a repository, a commit or a valid config", () => {
    const { git, commit, swarmgate } = scratch();
    const refusal = (text) => ({ status: 2, stderr: expect.stringContaining(text) });
    expect(swarmgate(["backtest"])).toMatchObject(refusal("Run this in a git repository"));
    git("init");
    expect(swarmgate(["backtest"])).toMatchObject(refusal("no commit yet"));
    commit("Break it", { ".github/swarm.yml": "risk: 3\n" });
    expect(swarmgate(["backtest"])).toMatchObject(refusal(".github/swarm.yml:1"));
  });
});
