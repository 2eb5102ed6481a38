import { expect, test } from "vitest";
import { recordRunSpend } from "../../src/label-flow/record-spend.ts";
import { projectAt } from "../../src/project/from-github.ts";
import { withSpendEntry } from "../../src/project/spend/spend-file.ts";
import { recordSpend } from "../../src/project/spend/store.ts";
import { startLoop, textOf } from "../label-flow/loop.ts";
import { addRuleset } from "../label-flow/strict-rules.ts";
import { scratch } from "../support/scratch.ts";
import { BRANCH, capOf, fileOf, part, recorded, writeRecord } from "./record.ts";

const { setUp } = await startLoop();
const WRITE = { contents: "write" };
const AUTHORISED = "2026-01-31T23:00:00.000Z";
const REPORT = {
  ...{ version: 1, began: "2026-01-31T23:05:00.000Z", recipe: "team", status: "failed" },
  ...{ tokens: 500, cost_usd: 2.5, unpriced: false },
};

/** A request from the last hour of January, which is published in February. */
async function requested(options: object = capOf(100)) {
  const fixture = setUp([], options);
  fixture.issue.label("alice", "swarm");
  const request = { ...(await fixture.authorise(fixture.issue)), authorisedAt: AUTHORISED };
  async function publish(report, { couldNotStart = false, permissions = WRITE } = {}) {
    const { root, write } = scratch();
    if (report) write({ "spend.json": typeof report === "string" ? report : JSON.stringify({ ...REPORT, ...report }) });
    const repo = fixture.as(permissions);
    const project = await projectAt(repo, request.defaultBranch.tip);
    return recordRunSpend(repo, request, project, { folder: root, couldNotStart }, new Date("2026-02-03"));
  }
  return { ...fixture, publish };
}

test("a part is recorded once, in the month in which it began, however late or often it is published", async () => {
  const fixture = await requested();
  expect([await fixture.publish({}), await fixture.publish({})]).toEqual([{ note: "" }, { note: "" }]);
  expect(JSON.parse(fixture.repo.file("2026-01/31.json", BRANCH))).toMatchObject({
    version: 1,
    parts: [{ number: 1, requester: "alice", recipe: "team", status: "failed", tokens: 500, cost_usd: 2.5 }],
  });
});

test("a run job that is re-run in the next month adds a part there", async () => {
  const fixture = await requested();
  await fixture.publish({});
  await fixture.publish({ began: "2026-02-02T08:00:00.000Z", cost_usd: 1 });
  const costIn = (path) => JSON.parse(fixture.repo.file(path, BRANCH)).parts.map(({ cost_usd }) => cost_usd);
  expect([costIn("2026-01/31.json"), costIn("2026-02/02.json")]).toEqual([[2.5], [1]]);
});

test("publishing again keeps a person's correction", async () => {
  const fixture = await requested();
  await fixture.publish(undefined);
  const [entry] = await recorded(fixture);
  writeRecord(fixture, fileOf({ ...entry, assumed_usd: 0, why: "No agent ran" }), "2026-01/31.json");
  await fixture.publish(undefined);
  await fixture.publish({});
  expect(await recorded(fixture)).toMatchObject([{ assumed_usd: 0, why: "No agent ran" }, { cost_usd: 2.5 }]);
});

test.each([
  ["nothing", undefined],
  ["no JSON", "{"],
  ["a negative cost", { cost_usd: -50 }],
  ["a cost as text", { cost_usd: "1" }],
  ["an absurd cost", { cost_usd: 1e7, recipe: "pair" }],
  ["negative tokens", { tokens: -1 }],
  ["absurd tokens", { tokens: 1e15 }],
  ["a huge file", { padding: "x".repeat(20_000) }],
])("a job that reports %s counts with its whole budget", async (_name, report) => {
  const fixture = await requested();
  const { note } = await fixture.publish(report);
  expect(await recorded(fixture)).toMatchObject([{ status: "unreported", tokens: 0, cost_usd: 0, assumed_usd: 12 }]);
  expect(textOf(note)).toMatch(/whole budget of \$12\.00.* assumed_usd in 2026-01\/31\.json/);
});

test.each(["2025-06-01T00:00:00.000Z", "2030-01-01T00:00:00.000Z"])(
  "a report dated %s chooses neither its month nor the record's text",
  async (began) => {
    const fixture = await requested();
    await fixture.publish({ began, recipe: "<b>x</b>", requester: "bob" });
    expect(await recorded(fixture)).toMatchObject([
      { at: AUTHORISED, recipe: "pair", requester: "alice", cost_usd: 2.5 },
    ]);
  },
);

test("a run that could not start costs nothing", async () => {
  const fixture = await requested();
  await fixture.publish(undefined, { couldNotStart: true });
  const [entry] = await recorded(fixture);
  expect([entry.status, entry.cost_usd, entry.assumed_usd]).toEqual(["not_started", 0, undefined]);
});

test.each([
  ["fails the job under a cap", capOf(5), true],
  ["is only mentioned without one", {}, false],
])("a record that cannot be written %s", async (_name, options, fails) => {
  const { note, error } = await (await requested(options)).publish({}, { permissions: { contents: "read" } });
  expect([textOf(note), error !== undefined]).toEqual([expect.stringContaining("contents: write"), fails]);
});

test.each([
  [
    "a ruleset",
    (repo) => addRuleset(repo, [{ type: "creation" }]),
    /creations being restricted.*Exclude swarmgate\/\*\*\/\*/,
  ],
  [
    "a branch's name",
    (repo) => repo.push("bob", null, { branch: "swarmgate" }),
    /already exists.*named swarmgate is in its way/,
  ],
])("%s that blocks the record is named, with GitHub's words", async (_name, arrange, cause) => {
  const fixture = await requested();
  arrange(fixture.repo);
  const { note, error } = await fixture.publish({});
  expect([textOf(note), error !== undefined]).toEqual([expect.stringMatching(cause), true]);
});

test("a damaged file is left as it is", async () => {
  const fixture = await requested();
  const tip = writeRecord(fixture, "{", "2026-01/31.json");
  expect((await fixture.publish({})).note).toContain("is not JSON");
  expect(fixture.repo.tip(BRANCH)).toBe(tip);
});

test("five jobs that write at once lose nothing, and count nothing twice", async () => {
  const fixture = setUp();
  const parts = [part(1), part(2), part(3), part(4, { at: "2026-01-01T00:00:00.000Z" })];
  await Promise.all([...parts, parts[0]].map((entry) => recordSpend(fixture.as(WRITE), entry)));
  expect((await recorded(fixture)).map(({ cost_usd }) => cost_usd).sort()).toEqual([1, 2, 3, 4]);
});

test("a file is never written past the size that can be read", () => {
  const entries = Array.from({ length: 2000 }, () => part(1));
  expect(() => withSpendEntry(entries, part(1))).toThrow("is full");
});
