import { describe, expect, test } from "vitest";
import { code, startLoop } from "../label-flow/loop.ts";
import { capOf, fileOf, MONTH, part, writeRecord } from "./record.ts";

const { github, setUp } = await startLoop();

function labelled(options: object, record?: string, path?: string) {
  const fixture = setUp([], options);
  if (record !== undefined) writeRecord(fixture, record, path);
  fixture.issue.label("alice", "swarm");
  return { ...fixture, start: () => fixture.authorise(fixture.issue), said: () => fixture.runComment(fixture.issue) };
}

describe("a run starts", () => {
  test.each([
    ["with no record yet", capOf(1), undefined],
    ["with a cent left", capOf(1), fileOf(part(0.99))],
    ["whatever another month cost", capOf(1), fileOf(part(500)), "2020-01/01.json"],
    ["although another month is damaged", capOf(1), "{", "2020-01/01.json"],
    ["with a record that was saved on Windows", capOf(1), `\uFEFF${fileOf(part(0.5))}\r\n`],
    ["without a cap, whatever was spent", {}, fileOf(part(1e6))],
    ["without a cap, although the record is damaged", {}, "{"],
  ])("%s", async (_name, options, record, path = undefined) => {
    expect(await labelled(options, record, path).start()).toMatchObject({ kind: "start" });
  });
});

test.each(["swarm", "swarm:continue", "swarm:review", "swarm:fix"])("at the cap, %s starts nothing", async (name) => {
  const fixture = setUp([], capOf(1));
  const { repo, issue, authorise, runComment } = fixture;
  const thread = /review|fix/.test(name) ? repo.openPull("carol", { "src/a.sh": code("b") }) : issue;
  if (name === "swarm:continue") {
    issue.label("alice", "swarm");
    repo.actions.upload(repo.actions.startRun("swarm-run.yml"), `swarm-order-${(await authorise(issue)).runKey}`, {});
  }
  if (name === "swarm:fix") thread.comment("bob", "Please print a.");
  writeRecord(fixture, fileOf(...Array.from({ length: 10 }, () => part(0.1))));
  thread.label("alice", name);
  expect(await authorise(thread)).toBeUndefined();
  expect(runComment(thread)).toBe(
    `${name} started nothing: the monthly cap of $1.00 is reached. Runs have cost $1.00 in ${MONTH} (UTC). Wait for the next month, or raise run.budget.monthly_cost_usd. Then set the label again.`,
  );
  expect(thread.view().labels).toEqual(name === "swarm:continue" ? ["swarm"] : []);
});

test("the cap counts every day's file and what is assumed, and the refusal says what the figure lacks", async () => {
  const fixture = labelled(capOf(15), fileOf(part(3, { unpriced: true })));
  writeRecord(fixture, fileOf(part(0, { assumed_usd: 12 })), `${MONTH}/02.json`);
  expect(await fixture.start()).toBeUndefined();
  expect(fixture.said()).toMatch(/have cost \$3\.00 .* leaves out unpriced tokens\. Another \$12\.00 is assumed/);
});

describe("a record that cannot be read starts nothing", () => {
  test.each([
    ["{", "is not JSON in UTF-8. Correct it, or revert its last edit."],
    ["", "is not JSON in UTF-8."],
    ["[]", "has a missing or wrong version."],
    [fileOf(part(1), part(-5)), "has a missing or wrong parts[1].cost_usd."],
    ['{ "version": 2 }', "is in format 2. Upgrade Swarmgate to read it."],
    [`${fileOf()}${" ".repeat(300_000)}`, "is past the limit of 256 kB."],
  ])("damage %#", async (record, cause) => {
    const { start, said } = labelled(capOf(100), record);
    expect(await start()).toBeUndefined();
    expect(said()).toContain(`cannot be read. ${MONTH}/01.json on the branch swarmgate/spend ${cause}`);
  });

  test("GitHub fails", async () => {
    const { start, said } = labelled(capOf(100));
    const isRecordQuery = ({ body }) => JSON.stringify(body ?? "").includes("RecordTip");
    github.intercept(isRecordQuery, () => ({ status: 502 }), { times: Infinity });
    expect(await start()).toBeUndefined();
    expect(said()).toMatch(/cannot be read\..*Wait until GitHub answers\. Then set the label again/);
  });
});

test("reaching the cap leaves the label of a run that is under way", async () => {
  const fixture = labelled(capOf(1));
  const { repo, issue, start } = fixture;
  repo.actions.upload(repo.actions.startRun("swarm-run.yml"), `swarm-order-${(await start()).runKey}`, {});
  writeRecord(fixture, fileOf(part(5)));
  expect([await start(), issue.view().labels]).toEqual([undefined, ["swarm"]]);
});
