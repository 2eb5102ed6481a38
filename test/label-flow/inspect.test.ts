import { join } from "node:path";
import { expect, test } from "vitest";
import { newCommits, withholdReason } from "../../src/label-flow/handover/inspect-commits.ts";
import { removeSecretsFromWork } from "../../src/label-flow/handover/remove-secrets.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
import { withoutSecrets } from "../../src/text/secrets.ts";
import { scratchRepository } from "../support/scratch.ts";
import { SECRET } from "./loop.ts";

test.each([
  ["honest work", ({ commit }) => commit("Add", { "a.txt": "a\n" }), undefined],
  ["an edit beside a secret that was there", ({ commit }) => commit("Add", { "old.txt": `${SECRET}\nb\n` }), undefined],
  ["a workflow", ({ commit }) => commit("Add", { ".github/workflows/a.yml": "" }), "changes .github/workflows/a.yml"],
  ["another spelling of .github", ({ commit }) => commit("Add", { ".GitHub/a": "" }), "changes .GitHub/a"],
  ["a protected path", ({ commit }) => commit("Add", { "deploy/a": "" }), "changes deploy/a"],
  ["a secret in a message", ({ commit }) => commit(SECRET), "a commit message holds a secret"],
  ["a secret in a name", ({ commit }) => commit("Add", { [SECRET]: "" }), "a file's name holds a secret"],
  [
    "a secret that a later commit removes",
    ({ commit }) => [SECRET, ""].map((text) => commit("Add", { "a.txt": text })),
    "a.txt holds a secret",
  ],
  [
    "a history of its own",
    ({ git }) => git("reset", git("commit-tree", "HEAD^{tree}", "-m", "Root")),
    "not a plain line of commits",
  ],
])("the publish job inspects %s", async (_name, work, reason) => {
  const local = scratchRepository();
  local.commit("Earlier", { "old.txt": `${SECRET}\n` });
  const start = local.git("rev-parse", "HEAD");
  work(local);
  const repository = new RunRepository(join(local.root, ".git"), { name: "A", email: "a@example.com" });
  const found = await withholdReason(repository, await newCommits(repository, "HEAD", [start]), ["deploy/**"]);
  expect(found).toEqual(reason && expect.stringContaining(reason));
  expect(found ?? "").not.toContain(SECRET);
});

test("each line with a secret goes, and a private key goes whole", () => {
  const key = ["BEGIN", "END"].map((word) => `-----${word} PRIVATE KEY-----`).join(`\n${"aB3d".repeat(16)}\nrest\n`);
  const removed = "[a line that held a secret was removed]";
  expect(withoutSecrets(`a\n${SECRET}\n${key}\nx ${SECRET}\nb`)).toBe(`a\n${removed}\n${removed}\n${removed}\nb`);
});

const WORKFLOW = ".github/workflows/ci.yml";
const lines = (first: string, last: string) => `${first}\n1\n2\n3\n4\n${last}\n`;

/** A pull request and its base that both changed the workflow, and a merge of the two with these edits by hand. */
function mergedPull(edits: Record<string, string>, onBase = {}) {
  const local = scratchRepository();
  const commit = (files: object) => {
    local.commit("Change", files);
    return local.git("rev-parse", "HEAD");
  };
  const mergeBase = commit({ [WORKFLOW]: lines("a", "z"), "a.txt": "a\n" });
  const baseTip = commit({ [WORKFLOW]: lines("a", "base"), "deploy/new": "", "a.txt": `${SECRET}\n`, ...onBase });
  local.git("reset", "--hard", mergeBase);
  const pullHead = commit({ [WORKFLOW]: lines("pull", "z"), "a.txt": "pull\n" });
  commit({ [WORKFLOW]: lines("pull", "base"), "deploy/new": "", "a.txt": `${SECRET}\npull\n`, ...edits });
  const head = local.git("commit-tree", "HEAD^{tree}", "-p", pullHead, "-p", baseTip, "-m", "Merge");
  const author = { name: "A", email: "a@example.com" };
  const repository = new RunRepository(join(local.root, ".git"), author);
  return { local, repository, head, author, allowed: { pullHead, baseTip, mergeBase } };
}

test.each([
  ["that resolves a conflict", {}, {}, undefined],
  ["that takes the base's workflow", { [WORKFLOW]: lines("a", "base") }, {}, undefined],
  ["that undoes the base's change to a workflow", { [WORKFLOW]: lines("pull", "z") }, {}, `changes ${WORKFLOW}`],
  ["that resolves a conflict in a workflow", {}, { [WORKFLOW]: lines("other", "base") }, `changes ${WORKFLOW}`],
  ["that edits a protected file", { "deploy/new": "x" }, {}, "changes deploy/new"],
  ["that adds a secret", { "b.txt": SECRET }, {}, "b.txt holds a secret"],
])("the publish job inspects a merge of the base %s", async (_name, edits, onBase, reason) => {
  const { repository, head, allowed } = mergedPull(edits, onBase);
  const commits = await newCommits(repository, head, [allowed.pullHead, allowed.baseTip]);
  expect(await withholdReason(repository, commits, ["deploy/**"], allowed)).toEqual(
    reason && expect.stringContaining(reason),
  );
  expect(await withholdReason(repository, commits, [], { ...allowed, baseTip: allowed.mergeBase })).toContain(
    "not a plain line",
  );
});

test("a merge stays a merge when its secret is removed", async () => {
  const { local, repository, head, author, allowed } = mergedPull({ "b.txt": `${SECRET}\nb\n` });
  const state = { head, author, drafts: {} };
  expect(await removeSecretsFromWork(repository, state, allowed.pullHead, [allowed.baseTip])).toContain("b.txt");
  expect(local.git("log", "-1", "--format=%P", state.head)).toBe(`${allowed.pullHead} ${allowed.baseTip}`);
  expect(local.git("diff", "--name-only", head, state.head)).toBe("b.txt");
});
