import { join } from "node:path";
import { expect, test } from "vitest";
import { newCommits, withholdReason } from "../../src/label-flow/handover/inspect-commits.ts";
import { withoutSecrets } from "../../src/run/secrets.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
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
