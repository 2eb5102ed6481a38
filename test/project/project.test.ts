import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { treeFiles } from "../../src/git/tree-files.ts";
import { loadProject } from "../../src/project/project.ts";
import { workingTree } from "../../src/project/working-tree.ts";
import { ROSTERS } from "../support/rosters.ts";
import { scratch, scratchRepository } from "../support/scratch.ts";

describe.each([
  ["the working tree", (root) => workingTree(root)],
  ["a commit", (root) => treeFiles({ root, bare: false }, "HEAD")],
])("reading %s", (_name, reader) => {
  it("gives named files, two levels of named folders, and only the size of a large file", async () => {
    const { root, commit } = scratchRepository();
    commit("Add", { "a/1": "one", "a/é b/2": "two", "a/b/c/3": "three", "ab/4": "four", big: "x".repeat(300_000) });
    const files = await reader(root)(["a", "big", "README.md", "missing", "README.md/below"]);
    expect(Object.fromEntries(files)).toEqual({
      "a/1": "one",
      "a/é b/2": "two",
      big: { bytes: 300_000 },
      "README.md": "Hello\n",
    });
  });

  it("gives the personas of every format, with their prompts", async () => {
    const { root, commit } = scratchRepository();
    commit("Add", ROSTERS.files);
    const { personas, problems } = (await loadProject(reader(root))).roster;
    expect(problems).toEqual([]);
    for (const id of ROSTERS.ids) expect(personas.get(id).prompt).toBe(`The prompt of ${id}.`);
  });

  it("gives a link's target as git stores it, and nothing below a link", async () => {
    const { root, write, commit } = scratchRepository();
    write({ "real/file": "in", "../outside": "out" });
    for (const [name, target] of Object.entries({ near: "real", far: "../outside", loop: "loop" })) {
      symlinkSync(target, join(root, name));
    }
    commit("Link");
    const files = await reader(root)(["near", "near/file", "far", "loop"]);
    expect(Object.fromEntries(files)).toEqual({ near: "real", far: "../outside", loop: "loop" });
  });
});

it("reads nothing outside the working tree", async () => {
  const { root, write } = scratch();
  write({ "project/real": "in", outside: "out" });
  expect(await workingTree(join(root, "project"))(["../outside", "..", join(root, "outside")])).toEqual(new Map());
});

it("loads a project in one read, and reports bad files without throwing", async () => {
  const read = vi.fn(
    async () =>
      new Map([
        [".github/swarm.yml", "gaet: {}"],
        [".github/swarm/recipes/x.yml", "["],
      ]),
  );
  const { config, roster } = await loadProject(read);
  expect(read).toHaveBeenCalledExactlyOnceWith(expect.arrayContaining([".github/agents", ".github/CODEOWNERS"]));
  expect(config).toMatchObject({ ok: false, problems: [{ file: ".github/swarm.yml", line: 1 }] });
  expect(roster.problems).toMatchObject([{ file: ".github/swarm/recipes/x.yml" }]);
  expect(roster.personas.has("planner")).toBe(true);
});
