import { describe, expect, test } from "vitest";
import { attributionMarker } from "../../src/project/outcomes/attribution.ts";
import { recordOutcome } from "../../src/project/outcomes/store.ts";
import { startLoop } from "../label-flow/loop.ts";

const { github, setUp } = await startLoop();
const BOT = "github-actions[bot]";
const WRITE = { contents: "write" };
const ATTRIBUTION = { agent: "security-engineer", task_type: "security-audit" };
const TITLE = "Security: harden the session token checks";

const recorded = (repo) => JSON.parse(repo.file("outcomes.json", "swarmgate/outcomes") ?? "{}").outcomes;
function swarmPull(repo, run: string, author = BOT) {
  const options = { branch: `swarm/issue-1-${run}`, body: attributionMarker({ ...ATTRIBUTION, run }) };
  return repo.openPull(author, { [`${run}.txt`]: "a\n" }, options);
}
async function boosts({ repo, gate }) {
  const { results } = await gate(repo.openPull("alice", { "src/auth/session.ts": "a\n" }, { title: TITLE }));
  const own = results[0].plan.score_export.candidates.find(({ agent_id }) => agent_id === ATTRIBUTION.agent);
  return [own.memory_boost, own.archetype_boost];
}

test("recorded outcomes change a later score_export", async () => {
  const fixture = setUp();
  expect(await boosts(fixture)).toEqual([0, 0]);
  for (const run of ["1", "2"]) {
    const pr = swarmPull(fixture.repo, run);
    pr.merge("bob");
    await fixture.gate(pr, WRITE);
    await fixture.gate(pr, WRITE);
  }
  expect(recorded(fixture.repo)).toHaveLength(2);
  expect(await boosts(fixture)).toEqual([3, 2.2]);
});

test.each([
  [true, [1.5, 1.6]],
  [false, [0, 0]],
])("with memory %s, OUTCOMES.md gives the boosts %j", async (memory, expected) => {
  const row = (outcome) =>
    `| ${new Date().toISOString().slice(0, 10)} | security-engineer | security-audit | ${outcome} |`;
  const table = ["| Date | Agent | Task Type | Outcome |", "|-|-|-|-|", row("success"), row("failed")].join("\n");
  const fixture = setUp([], { config: { memory }, files: { ".planning/memory/OUTCOMES.md": table } });
  expect(await boosts(fixture)).toEqual(expected);
});

describe("a pull request's end", () => {
  test.each([
    ["closed", (pr) => pr.close("bob"), {}, BOT, "failed"],
    [
      "merged after a person's commit",
      (pr) => [pr.push("bob", { "b.txt": "b\n" }), pr.merge("bob")],
      {},
      BOT,
      "partial",
    ],
    ["merged with memory off", (pr) => pr.merge("bob"), { memory: false }, BOT, undefined],
    ["a person's, with a copied marker", (pr) => pr.merge("bob"), {}, "alice", undefined],
  ])("%s", async (_name, end, config, author, outcome) => {
    const { repo, gate } = setUp([], { config });
    const pr = swarmPull(repo, "1", author);
    end(pr);
    expect((await gate(pr, WRITE)).errors).toEqual([]);
    expect(recorded(repo)?.[0].outcome).toBe(outcome);
  });

  test("names the missing permission", async () => {
    const { repo, gate } = setUp();
    const pr = swarmPull(repo, "1");
    pr.close("bob");
    expect(String((await gate(pr)).errors)).toContain("`contents: write`. To record none, set `memory: false`");
  });
});

test("two writers at once lose neither outcome", async () => {
  const { repo, as } = setUp();
  const record = (run) => recordOutcome(as(WRITE), { ...ATTRIBUTION, run, outcome: "success" }, new Date());
  for (const [first, second] of ["ab", "cd"]) {
    github.intercept(
      ({ path }) => path.includes("/git/refs"),
      () => record(first),
    );
    await record(second);
  }
  expect(recorded(repo).map(({ run }) => run)).toEqual([..."abcd"]);
});

test("a file from a later release is left as it is, and changes no score", async () => {
  const fixture = setUp();
  const tip = fixture.repo.push("bob", { "outcomes.json": '{ "version": 2 }' }, { branch: "swarmgate/outcomes" });
  const recording = recordOutcome(fixture.as(WRITE), { ...ATTRIBUTION, run: "a", outcome: "success" }, new Date());
  await expect(recording).rejects.toThrow("left as it is");
  expect([fixture.repo.tip("swarmgate/outcomes"), await boosts(fixture)]).toEqual([tip, [0, 0]]);
});
