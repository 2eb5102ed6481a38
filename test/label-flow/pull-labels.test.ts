import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../support/scratch.ts";
import { code, HONEST, startLoop, textOf } from "./loop.ts";

const { setUp } = await startLoop();

test("swarm:review on a fork posts one review with inline comments, and runs none of the fork's code", async () => {
  const ran = join(scratch().root, "ran");
  const findings = [
    { file: "src/a.sh", line: 1, blocking: true, message: "It prints b." },
    { file: "src/old.sh", line: 1, blocking: false, message: "Outside the diff." },
  ];
  const { repo, labelAndRun, roles, prompts, runComment } = setUp(
    [{ when: { role: "reviewer" }, result: { findings } }],
    {
      run: { setup: "sh test/a.test.sh" },
    },
  );
  const pr = repo.openPull("olga", { "src/a.sh": code("b"), "test/a.test.sh": `touch ${ran}\n` }, { fork: true });
  const { head } = pr;
  await labelAndRun(pr, "alice", "swarm:review");
  const [review, ...others] = pr.reviews();
  expect(review).toMatchObject({
    state: "COMMENTED",
    commit: head,
    comments: [{ path: "src/a.sh", line: 1, body: "**Blocking:** It prints b. (reviewer)" }],
  });
  expect(textOf(review.body)).toMatch(/2 findings, 1 blocking.*no approval.*src\/old.sh:1 Outside the diff/);
  expect([others, existsSync(ran), pr.head, pr.view().labels]).toEqual([[], false, head, []]);
  expect(roles()).toEqual(["reviewer", "integrator"]);
  expect(prompts()).toContain("+echo b");
  expect(runComment(pr)).toContain("The findings are in the review");
});

function pullWithFeedback() {
  const fixture = setUp(HONEST);
  const pr = fixture.repo.openPull("carol", { "src/a.sh": code("b") });
  pr.requestChanges("bob", { body: "It must print a." });
  return { ...fixture, pr };
}

test("swarm:fix pushes to the pull request, and excludes whoever set it but not whoever asked for changes", async () => {
  const { repo, pr, labelAndRun, prompts, gate, runComment } = pullWithFeedback();
  await labelAndRun(pr, "alice", "swarm:fix");
  expect([repo.file("src/a.sh", pr.head), pr.view().labels]).toEqual([code("a"), []]);
  expect(prompts()).toContain("It must print a.");
  expect(runComment(pr)).toContain("The fix is pushed.");
  expect(repo.takeEvents({ all: true }).map(({ name }) => name)).toContain("workflow_dispatch");
  pr.dismiss("alice", pr.requestChanges("bob"));
  for (const [who, state] of Object.entries({ alice: "pending", bob: "success" })) {
    pr.approve(who);
    await gate(pr);
    expect(pr.check().state, who).toBe(state);
  }
});

test("a fix never goes onto a branch that pull requests merge into", async () => {
  const { repo, pr, labelAndRun, runComment } = pullWithFeedback();
  const before = pr.head;
  repo.openPull("carol", { "b.txt": "b\n" }, { base: pr.branch });
  await labelAndRun(pr, "alice", "swarm:fix");
  expect([pr.head, repo.file("src/a.sh", "swarm/fix-2")]).toEqual([before, code("a")]);
  expect(runComment(pr)).toContain("merge into this one's branch, so the work is on swarm/fix-2");
});

test("a fix goes to a branch of its own if a person pushed meanwhile", async () => {
  const { repo, pr, labelAndRun, runComment } = pullWithFeedback();
  let pushedByPerson;
  await labelAndRun(pr, "alice", "swarm:fix", {
    before: { publish: () => (pushedByPerson = pr.push("carol", { "b.txt": "b\n" })) },
  });
  expect([pr.head, repo.file("src/a.sh", "swarm/fix-2")]).toEqual([pushedByPerson, code("a")]);
  expect(runComment(pr)).toContain("moved meanwhile, so the work is on swarm/fix-2");
});
