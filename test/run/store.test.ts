import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { resumed } from "../../src/run/lifecycle.ts";
import { runJson } from "../../src/run/run-json.ts";
import { RunStore } from "../../src/run/store.ts";
import { summaryBlocks } from "../../src/run/summary/markdown.ts";
import { scratch } from "../support/scratch.ts";

// Users keep saved runs, so this file is never regenerated: a new format gets a fixture of its own.
const FORMAT_1 = readFileSync(new URL("fixtures/run-format-1.json", import.meta.url), "utf8");

function storeWith(files: Record<string, string>) {
  const { root, write } = scratch();
  write(files);
  return new RunStore(root);
}

it("opens a run saved in format 1, and loses nothing of it", () => {
  const state = storeWith({ "run.json": FORMAT_1 }).load();
  const { casting: routing, ...saved } = JSON.parse(FORMAT_1);
  // Format 2 keeps a task's `corrected` in `complaints` and calls `casting` `routing`.
  const tasks = saved.tasks.map(({ corrected: _, ...task }) => task);
  const complaints = saved.tasks.filter(({ corrected }) => corrected).map(({ changed }) => changed);
  expect(state).toMatchObject({ ...saved, version: 2, routing, tasks, complaints, kind: "behaviour" });
  expect(runJson(state)).toMatchObject({ status: "blocked", recipe: "team", usage: { tokens: 7000 } });
  expect(summaryBlocks(state)[0]).toBe("> The implementer asks: Which line?");
  expect(resumed(state, { notes: [], approve: false })).toMatchObject({ status: "running", drafts: state.drafts });
});

it.each([
  ["no-code", "chore"],
  ["refactor", "refactor"],
])("reads format 1's `red: %s` as the kind %s", (red, kind) => {
  const state = storeWith({ "run.json": JSON.stringify({ ...JSON.parse(FORMAT_1), red }) }).load();
  expect([state.kind, state.red]).toEqual([kind, undefined]);
});

it.each([
  ["cut short", FORMAT_1.slice(0, 500), "This saved run is damaged"],
  ["whose head is an option to git", JSON.stringify({ ...JSON.parse(FORMAT_1), head: "--all" }), "is damaged"],
  ["from a later release", '{ "version": 3 }', "saved in format 3. Upgrade Swarmgate"],
])("refuses a run %s", (_, text, message) => {
  expect(() => storeWith({ "run.json": text }).load()).toThrow(message);
});

it("gives a run to one process at a time, also after a kill while it was being claimed", () => {
  const store = storeWith({ "owner.json": "" });
  const { release } = store.claim();
  expect(() => store.claim()).toThrow("is working on this run");
  release();
  store.claim().release();
});
