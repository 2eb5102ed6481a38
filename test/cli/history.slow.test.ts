import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchRepository } from "../support/scratch.ts";

const BOB = "Bob Stone <17+bobs@users.noreply.github.com>";
const CAROL = "Carol Ng <carol@example.com>";
const lines = (last) => `${"export const same = 1;\n".repeat(20)}export const total = ${last};\n`;

/** Alice is the user. Bob has made a security fix to the cart, and `feature` is checked out. */
function shop(files = {}) {
  const repository = scratchRepository();
  const { git, write, swarmgate } = repository;
  let edits = 0;
  const commitAs = (author, message, changed = { "src/cart.ts": lines(++edits) }) => {
    write(changed);
    git("add", "--all");
    git("commit", "-m", message, `--author=${author}`);
    return git("rev-parse", "HEAD");
  };
  commitAs(CAROL, "Add the cart", { "src/cart.ts": lines(0), "src/big.ts": "a\n", ...files });
  const fix = commitAs(BOB, "Fix XSS in the cart", {
    "src/cart.ts": lines(-1),
    "package.json": "{}",
    "CHANGELOG.md": "x\n",
  });
  git("switch", "--create", "feature");
  const plan = (args = [], options = {}) => {
    const { status, stdout, stderr } = swarmgate(["plan", "--json", ...args], options);
    expect(status, stderr).toBe(0);
    const json = JSON.parse(stdout);
    const history = json.risk.signals.find(({ id }) => id === "history");
    return { ...json, stdout, history, names: json.reviewers.map(({ name }) => name) };
  };
  return { ...repository, commitAs, fix, plan };
}

test("a past security fix moves its file up and names the commit, and the recipe and score stay", () => {
  const { commit, write, fix, plan } = shop();
  commit("Change it", {
    "src/cart.ts": lines(9),
    "src/big.ts": "b\n".repeat(9),
    "package.json": "{ }",
    "CHANGELOG.md": "y\n",
  });
  const flagged = plan();
  expect(flagged.history.evidence).toEqual([
    {
      file: "src/cart.ts",
      line: 21,
      text: `${fix.slice(0, 7)} Fix XSS in the cart`,
      kind: "security_fix",
      commit: fix,
    },
  ]);
  expect(flagged.review_order[0]).toBe("src/cart.ts");

  write({ ".github/swarm.yml": "risk: { signals: { history: off } }\n" });
  const silent = plan();
  expect(silent.history).toBeUndefined();
  expect(silent.review_order[0]).toBe("src/big.ts");
  expect(silent).toMatchObject({
    recipe: flagged.recipe,
    reasons: flagged.reasons,
    risk: { score: flagged.risk.score },
  });
  expect(silent.reviewers).toEqual(flagged.reviewers);
});

test("a renamed file has its old name's history, whatever the user's settings for git log", () => {
  const { git, commit, plan } = shop();
  for (const key of ["log.follow", "log.showSignature", "diff.renames"]) git("config", key, "true");
  git("config", "color.ui", "always");
  git("mv", "src/cart.ts", "src/bäsket [1].ts");
  commit("Rename it");
  expect(plan().history.files).toEqual(["src/bäsket [1].ts"]);
});

test("a change's own commits are not its history, even once the default branch holds them", () => {
  const { git, commit, plan } = shop();
  commit("Fix SQL injection", { "src/big.ts": "b\n" });
  expect(plan().history).toBeUndefined();
  git("branch", "--force", "main");
  expect(plan().history).toBeUndefined();
});

test("people go by .mailmap, and are never bots, addresses or the change's own authors", () => {
  const { git, commitAs, commit, plan } = shop({
    ".mailmap": `${CAROL} <cn@old.example.com>\n`,
    CODEOWNERS: "/src/ @BobS\n",
  });
  git("switch", "main");
  for (const author of [
    "cng <cn@old.example.com>",
    "dependabot[bot] <1+dependabot[bot]@users.noreply.github.com>",
    "x@example.com <x@example.com>",
    "Alice <alice@home.example.com>",
    "Dave <dave@example.com>",
  ]) {
    commitAs(author, "Adjust the total");
  }
  git("switch", "--force-create", "feature");
  commit("Change it\n\nCo-authored-by: D. <dave@example.com>", { "src/cart.ts": lines(99) });
  const { reviewers, stdout } = plan();
  expect(reviewers).toEqual([
    { login: "bobs", name: "Bob Stone", reason: "owns `src/cart.ts`, and made 1 of the last 7 commits to it" },
    { login: null, name: "Carol Ng", reason: "made 2 of the last 7 commits to `src/cart.ts`" },
  ]);
  expect(stdout).not.toContain("@");
});

test("a diff is read against the repository around it, as the user's own work", () => {
  const { git, write, plan } = shop();
  git("config", "user.email", "carol@example.com");
  write({ "src/cart.ts": lines(9) });
  const { history, names } = plan(["--diff", "-"], { input: `${git("diff")}\n` });
  expect(history.files).toEqual(["src/cart.ts"]);
  expect(names).toEqual(["Bob Stone"]);
});

test("the oldest commit of a shallow clone is not taken to have changed every file", () => {
  const { root, git, commit, plan } = shop();
  commit("Change it", { "src/big.ts": "b\n" });
  git("clone", "--depth=2", `file://${root}`, "../shallow");
  expect(plan([], { cwd: "../shallow" })).toMatchObject({ history: undefined, reviewers: [] });
});

test("the plan goes on if the history cannot be read", () => {
  const { root, git, commit, plan } = shop();
  commit("Change it", { "src/cart.ts": lines(9) });
  const tree = git("rev-parse", "main~1^{tree}");
  rmSync(join(root, ".git/objects", tree.slice(0, 2), tree.slice(2)));
  expect(plan()).toMatchObject({ history: undefined, review_order: ["src/cart.ts"] });
});
