// What earlier releases stored. These files are never rewritten: a new format adds its own, and all must still open.
// b8061d1/ holds files exactly as that release wrote them. formats/ holds fuller examples, with the optional keys.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { openSavedRun } from "../../src/label-flow/handover/saved-run.ts";
import { parseRunRequest, requestArtifactName, savedRunArtifactName } from "../../src/label-flow/rules/run-request.ts";
import { parseAttribution } from "../../src/project/outcomes/attribution.ts";
import { parseOutcomes } from "../../src/project/outcomes/outcomes-file.ts";
import { parseSpendFile } from "../../src/project/spend/spend-file.ts";
import { RunRepository } from "../../src/run/workspace/run-repository.ts";
import { scratch, scratchRepository } from "../support/scratch.ts";
import { scriptedAgent } from "../support/swarm-repo.ts";
import { checkout, runConfig, SCRIPT } from "./site.ts";

const path = (name: string) => fileURLToPath(new URL(`formats/${name}`, import.meta.url));
const read = (name: string) => readFileSync(path(name), "utf8");

test("an order of format 1 opens, and its artifacts keep their names", () => {
  const order = parseRunRequest(read("order-1.json"));
  expect(order).toMatchObject(JSON.parse(read("order-1.json")));
  expect([requestArtifactName(order.eventKey), savedRunArtifactName(order)]).toEqual([
    "swarm-order-0a1b2c3d4e5f",
    "swarm-run-7-f5e4d3c2b1a0",
  ]);
});

test("an order of a later format says what to do", () => {
  expect(() => parseRunRequest(read("order-1.json").replace('"version": 1', '"version": 2'))).toThrow(
    "the same version",
  );
});

test("a saved run of format 1 opens, with its commits and its unverified edits", async () => {
  const { state, unpack } = await openSavedRun(path("saved-run-1"));
  const repository = new RunRepository(join(scratchRepository().root, ".git"), state.author);
  const who = "Alice <alice@example.com> 0 +0000";
  const start = `tree ${await repository.git(["mktree"])}author ${who}\ncommitter ${who}\n\nStart\n`;
  await repository.git(["hash-object", "-w", "-t", "commit", "--stdin"], { input: start });
  await unpack(repository);
  const commits = [state.head, state.drafts["task:a"].commit];
  expect(await repository.read(commits.map((commit) => `${commit}:a.txt`))).toEqual(["done\n", "draft\n"]);
});

test("outcomes of format 1 open", () => {
  expect(parseOutcomes(read("outcomes-1.json"))).toEqual([
    { agent: "implementer", task_type: "general", outcome: "success", date: new Date("2026-12-01") },
    { agent: "designer", task_type: "design-ux", outcome: "partial", date: new Date("2026-12-03") },
  ]);
});

test("a day's spend of format 1 opens", () => {
  expect(parseSpendFile("2026-12/01.json", read("spend-1.json"))).toMatchObject([
    { run: "f5e4d3c2b1a0", requester: "alice", recipe: "pair", tokens: 5_200_000, cost_usd: 12.04, unpriced: true },
    { run: "f5e4d3c2b1a0", status: "unreported", cost_usd: 0, assumed_usd: 12 },
  ]);
});

test("the marker of a pull request that is still open names its run", () => {
  const pull = { branch: "swarm/issue-7", author: "github-actions[bot]" };
  expect(
    parseAttribution({
      pull: { ...pull, description: "<!-- swarmgate:run 20261201-4f2a9c implementer general -->\r\nCloses #7" },
    }),
  ).toEqual({
    run: "20261201-4f2a9c",
    agent: "implementer",
    task_type: "general",
  });
});

test("an order and outcomes that b8061d1 wrote open", () => {
  const order = read("../b8061d1/order.json");
  expect(parseRunRequest(order)).toMatchObject(JSON.parse(order));
  expect(parseOutcomes(read("../b8061d1/outcomes.json"))).toEqual([
    { agent: "implementer", task_type: "general", outcome: "success", date: new Date("2026-12-26") },
  ]);
});

test("a run that b8061d1 left awaiting approval of its plan resumes and completes", async () => {
  const home = dirname(scratch().root);
  const { write, git, json } = await checkout(home);
  const agent = scriptedAgent(home, SCRIPT);
  const saved = read("../b8061d1/run.json");
  const { id } = JSON.parse(saved);
  write({
    ".github/swarm.yml": JSON.stringify({ run: runConfig(agent.command) }),
    [`.git/swarmgate/runs/${id}/run.json`]: saved,
  });
  // Beside run.json, the release left a bare repository with the start commit under these two names.
  const runRepository = `.git/swarmgate/runs/${id}/repository.git`;
  await git("init", "--bare", runRepository);
  await git("push", runRepository, "HEAD:refs/heads/start", "HEAD:refs/heads/base");
  const { status, branch } = await json("run", "--resume", id, "--yes");
  expect([status, await git("show", `${branch}:src/a.sh`)]).toEqual(["completed", "echo a"]);
  expect(agent.calls().map(({ role }) => role)).not.toContain("planner");
});
