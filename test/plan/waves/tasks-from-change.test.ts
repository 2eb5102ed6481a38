import { expect, it } from "vitest";
import { tasksFromChange } from "../../../src/plan/waves/tasks-from-change.ts";
import { planWaves } from "../../../src/plan/waves/waves.ts";
import { added, change, file, issue, renamed } from "../risk/changes.ts";

it("makes each of a few files a task of its kind", () => {
  const kinds = {
    "test/a.test.ts": "test",
    "db/migrate/001_a.rb": "migration",
    "src/cart.ts": "logic",
    "src/routes/cart.ts": "route",
    "src/Cart.tsx": "component",
    "src/pages/cart.tsx": "page",
    "package.json": "integration",
    "README.md": "docs",
  };
  const tasks = tasksFromChange(change([...Object.keys(kinds).map((path) => file(path)), renamed("a.ts", "b.ts")]));
  expect(Object.fromEntries(tasks.map(({ title, kind }) => [title, kind]))).toEqual({ ...kinds, "b.ts": "refactor" });
});

it("groups 3,000 files into a short plan that holds each of them once", () => {
  const paths = Array.from({ length: 3000 }, (_, n) => `src/m${n % 50}/${n < 50 ? "index" : n}.ts`);
  const tasks = tasksFromChange(change(paths.map((path) => file(path))));
  expect(tasks.flatMap(({ files }) => files).sort()).toEqual(paths.toSorted());
  expect(planWaves(tasks).waves.map((wave) => wave.tasks.map(({ title }) => title))).toEqual([
    ["src/m0 (59 files)", "src/m1 (59 files)", "src/m10 (59 files)", "47 other modules (2773 files)"],
    ["Index files (50 files)"],
  ]);
});

it("finds modules below a long shared package path", () => {
  const files = Array.from({ length: 12 }, (_, n) =>
    file(`src/main/java/com/acme/${n % 2 ? "cart" : "tax"}/A${n}.java`),
  );
  expect(tasksFromChange(change(files)).map(({ title }) => title.split("/").at(-1))).toEqual([
    "cart (6 files)",
    "tax (6 files)",
  ]);
});

it("plans an issue as tests, then logic", () => {
  const { waves } = planWaves(tasksFromChange(issue("Add sorting")));
  expect(waves).toMatchObject([
    { id: "T", tasks: [{ files: [] }] },
    { id: "I", tasks: [{ files: [] }] },
  ]);
});

const titlesOf = (files) =>
  planWaves(tasksFromChange(change(files))).waves.map(({ tasks }) => tasks.map(({ title }) => title));

it("puts what a tool wrote in one task, after the files that it was written from", () => {
  const paths = ["test/__snapshots__/a.test.ts.snap", "go.sum", "test/a.test.ts", "src/a.ts", "go.mod", "README.md"];
  expect(titlesOf(paths.map((path) => file(path)))).toEqual([
    ["test/a.test.ts"],
    ["src/a.ts"],
    ["go.mod", "README.md"],
    ["Generated (2 files)"],
  ]);
});

it("does not hide a small change in a module because many snapshots changed", () => {
  const snapshots = Array.from({ length: 12 }, (_, n) => file(`test/${n}.snap`));
  expect(titlesOf([...snapshots, file("src/a.ts"), file("src/b.ts")])).toEqual([
    ["src/a.ts", "src/b.ts"],
    ["Generated (12 files)"],
  ]);
});

it("names the largest file of a module", () => {
  const small = Array.from({ length: 12 }, (_, n) => file(`editor/${n}.ts`));
  expect(titlesOf([...small, added("editor/types.ts", 40)])).toEqual([["editor (13 files, largest: types.ts)"]]);
});

it("runs a file that lists all migrations before the logic", () => {
  const paths = ["internal/api.go", "internal/database/migrations.go"];
  expect(titlesOf(paths.map((path) => file(path)))).toEqual([[paths[1]], [paths[0]]]);
});
