import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { resultOf } from "../../src/pull-flow/verify/record.ts";
import { startLoop, textOf } from "../label-flow/loop.ts";
import { CHANGE, proofFor, verifyJobs, WORKFLOW } from "../pull-flow/verify-support.ts";
import { rendered } from "../support/rendered.ts";

const loop = await startLoop();
const { github } = loop;

function setUp({ fork = false, run = { sandbox: "auto" }, config = {}, files = {} } = {}) {
  const fixture = loop.setUp([], { run, config, files: { ...WORKFLOW, ...files } });
  const pr = fixture.repo.openPull(fork ? "olga" : "alice", CHANGE, { fork });
  github.advance(5);
  const body = () => pr.comments().at(-1).body;
  return { ...fixture, pr, body, ...verifyJobs(github, fixture.repo) };
}

describe("who may start it", () => {
  test("a writer's label starts one run on the head and its merge base", async () => {
    const { repo, pr, label, authorise } = setUp();
    const base = repo.tip();
    repo.push("alice", { "later.txt": "x\n" });
    const { request, refusal } = await label(pr);
    expect([request, refusal]).toEqual([
      { version: 1, number: pr.number, head: pr.head, base, fork: false, configCommit: repo.tip() },
      undefined,
    ]);
    expect([pr.view().labels, await authorise(pr)]).toEqual([[], undefined]);
  });

  test("a triage user's label is removed, and the reason does not erase the result", async () => {
    const { pr, label, publish, verify, body } = setUp();
    await verify(pr);
    const { request, refusal } = await label(pr, "tom");
    await publish(request, { result: "", problem: refusal });
    expect(textOf(body())).toMatch(/no result.*write access.*tom is not one.*Verify: proven/);
    expect(pr.view().labels).toEqual([]);
  });

  test("a fork runs after a writer's label, but not a commit that came after it", async () => {
    const { pr, label, authorise } = setUp({ fork: true });
    expect(await label(pr)).toMatchObject({ request: { fork: true }, config: expect.anything() });
    pr.label("bob", "swarm:verify");
    pr.push("olga", { "b.txt": "b\n" });
    expect(await authorise(pr)).toMatchObject({
      request: { base: null },
      refusal: expect.stringContaining("after the label"),
    });
  });

  test("a fork is refused without the sandbox, or if its pushes cannot be seen", async () => {
    const open = setUp({ fork: true, run: { sandbox: "off" } });
    expect((await open.label(open.pr)).refusal).toContain("only in the sandbox");
    const hidden = setUp({ fork: true });
    hidden.pr.hideActivity();
    expect((await hidden.label(hidden.pr)).refusal).toContain("does not say when");
  });

  test("verify_pulls runs once for each commit of a ready pull request, and never for a fork", async () => {
    const { repo, pr, authorise, publish } = setUp({ config: { verify_pulls: true } });
    await publish((await authorise(pr, true)).request);
    expect(await authorise(pr, true)).toBeUndefined();
    pr.toDraft("alice");
    pr.push("alice", { "b.txt": "b\n" });
    expect(await authorise(pr, true)).toBeUndefined();
    pr.markReady("alice");
    expect((await authorise(pr, true)).request.head).toBe(pr.head);
    expect(await authorise(repo.openPull("olga", CHANGE, { fork: true }), true)).toBeUndefined();
  });

  test("a pull request cannot turn verify_pulls on for itself", async () => {
    const { pr, authorise } = setUp();
    pr.push("alice", { ".github/swarm.yml": "verify_pulls: true\n" });
    expect(await authorise(pr, true)).toBeUndefined();
  });
});

describe("the second job's result", () => {
  const output = (request, more) => JSON.stringify(resultOf(proofFor(request, more)));

  test.each([
    ["missing", () => "", "ended early"],
    ["no JSON", () => "{", "malformed"],
    ["too large", (request) => output(request) + " ".repeat(8000), "too large"],
    ["for another head", (request) => output(request, { head: request.base }), "other commits"],
    ["for another base", (request) => output(request, { base: request.head }), "other commits"],
  ])("is not shown if it is %s", async (_name, result, reason) => {
    const { pr, label, publish, body } = setUp();
    const { request } = await label(pr);
    await publish(request, { result: result(request) });
    expect(textOf(body())).toMatch(new RegExp(`Verify: no result.*${reason}`));
    expect(body()).not.toContain("proven");
  });

  test("stays text, and links only the pull request's files", async () => {
    const { repo, pr, label, publish, body } = setUp();
    pr.push("alice", { "src/old.sh": null });
    const { request } = await label(pr);
    const text = "@bob #1 [x](https://example.com) <img src=x> `\n\n<!-- swarmgate:verify-section -->\n# Approved";
    const untested = ["src/a.js", "src/old.sh", "test/old.test.sh"].map((file) => ({ file, line: 1 }));
    await publish(request, {
      result: output(request, { reason: text, notes: [text], fail_to_pass: [text], untested }),
    });
    const { html, tags, outsideCode } = rendered(body());
    expect(outsideCode).not.toMatch(/@bob|#1|example\.com/);
    expect(tags.filter((tag) => /^(img|h\d)$/.test(tag))).toEqual([]);
    expect([...html.matchAll(/href="[^"]*?\/(blob|commit|actions)\/([^"]*)"/g)].map(([, , rest]) => rest)).toEqual([
      pr.head,
      `${pr.head}/src/a.js#L1`,
      `${repo.tip()}/src/old.sh#L1`,
      "runs/7",
    ]);
  });

  test("is cut to fit, worst news first, and says how much is left out", async () => {
    const { pr, label, publish, body } = setUp();
    const { request } = await label(pr);
    const many = Array.from({ length: 5000 }, (_, n) => `test ${n} ${"語".repeat(400)}`);
    const untested = many.map((_, n) => ({ file: "src/a.js", line: n + 1 }));
    await publish(request, { result: output(request, { verdict: "broken", failing: many, flaky: many, untested }) });
    expect(body().length).toBeLessThan(25_000);
    expect(textOf(body())).toMatch(
      /broken.*1 of 5,001 changed hunks.*Fail with the change: test 0 .*leave out 9,99\d more/,
    );
  });

  test("for an earlier commit is stale, and does not replace that for the latest", async () => {
    const { pr, label, publish, verify, body } = setUp();
    const { request } = await label(pr);
    pr.push("alice", { "b.txt": "b\n" });
    await publish(request);
    expect(body()).toContain("Verify: stale");
    await verify(pr);
    await publish(request);
    expect(body()).toContain(`**Verify: proven** at [\`${pr.head.slice(0, 7)}\`]`);
  });

  test("is written again if a gate wrote over it", async () => {
    const { pr, gate, verify, body } = setUp();
    await gate(pr);
    const [{ id, body: plan }] = pr.comments();
    github.intercept(
      ({ method }) => method === "PATCH",
      () => pr.editComment("alice", id, plan),
      { when: "after" },
    );
    await verify(pr);
    expect(body()).toMatch(/Swarm plan[\s\S]*Verify: proven/);
  });
});

describe("swarm:verify on an issue", () => {
  const RECIPE = {
    ".github/swarm/recipes/verify.yaml": readFileSync(
      new URL("../../recipes/pair.yaml", import.meta.url),
      "utf8",
    ).replace("name: pair", "name: verify"),
  };

  test("starts nothing, and does not spoil a start label beside it", async () => {
    const { issue, authorise, runComment } = loop.setUp();
    issue.label("bob", "swarm:verify");
    expect(await authorise(issue)).toBeUndefined();
    expect(runComment(issue)).toContain("it is for pull requests");
    issue.label("bob", "swarm:verify");
    issue.label("alice", "swarm");
    expect(await authorise(issue)).toMatchObject({ kind: "start", label: "swarm" });
  });

  test("starts the repository's own recipe of that name", async () => {
    const { issue, authorise } = loop.setUp([], { files: RECIPE });
    issue.label("bob", "swarm:verify");
    expect(await authorise(issue)).toMatchObject({ kind: "start", label: "swarm:verify" });
  });

  test.each([
    ["without that recipe", "success", {}, ["swarm"]],
    ["with that recipe", "pending", RECIPE, ["swarm"]],
    ["when no other label can have started the run", "pending", {}, []],
  ])("%s, its setter's approval leaves the gate at %s", async (_name, state, files, others) => {
    const { repo, issue, gate } = loop.setUp([], { files });
    for (const name of others) issue.label("alice", name);
    issue.label("bob", "swarm:verify");
    const pr = repo.openPull("github-actions[bot]", CHANGE, { branch: `swarm/issue-${issue.number}` });
    pr.approve("bob");
    await gate(pr);
    expect(pr.check().state).toBe(state);
  });
});
