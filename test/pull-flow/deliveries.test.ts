import fc from "fast-check";
import { expect, test } from "vitest";
import { config, throughBothHosts } from "../support/hosts.ts";

const SEED = 20_261_225;
const HISTORIES = { App: 25, Action: 5 };
const FILES = config("gate:\n  approvals: { pair: 1, full: 2 }\n");

/** What people do. Each step works on any state of the pull request. */
const STEPS = {
  approve: ({ pr, reviews }, who) => reviews.push(pr.approve(who)),
  requestChanges: ({ pr, reviews }, who) => reviews.push(pr.requestChanges(who)),
  dismiss: ({ pr, reviews }) => reviews.length > 0 && pr.dismiss("adam", reviews.pop()),
  push: ({ pr }, who, n) => pr.push(who, { "src/a.ts": `export const a = ${n + 1};\n` }),
  updateBranch: ({ repo, pr }, who, n) => {
    repo.push("adam", { [`other-${n}.txt`]: "x\n" });
    pr.updateBranch(who, { rebase: n % 2 === 0 });
  },
  toggleLabel: (scenario, who) => {
    scenario.labelled = !scenario.labelled;
    scenario.pr[scenario.labelled ? "label" : "unlabel"](who, "security");
  },
};

const step = fc.tuple(
  fc.constantFrom("approve", "approve", "approve", ...Object.keys(STEPS)),
  fc.constantFrom("bob", "carol", "adam"),
  fc.constantFrom("once", "twice", "late", "lost", "lost"),
);

throughBothHosts("Deliveries", (world) => {
  async function play(steps, unreliable) {
    const repo = world.repo(FILES);
    const scenario = { repo, pr: repo.openPull("alice", { "src/a.ts": "export const a = 0;\n" }), reviews: [] };
    const late = [];
    for (const [n, [name, who, delivery]] of steps.entries()) {
      STEPS[name](scenario, who, n);
      for (const event of repo.takeEvents()) {
        if (!unreliable || delivery === "once") await repo.deliver(event);
        else if (delivery === "twice") await Promise.all([repo.deliver(event), repo.deliver(event)]);
        else if (delivery === "late") late.unshift(event);
      }
    }
    for (const event of late) await repo.deliver(event);
    if (unreliable) await repo.sweep();
    const result = { state: scenario.pr.check()?.state, comments: scenario.pr.comments().length };
    // The App sweeps every repository, so each history ends its pull request.
    scenario.pr.close("alice");
    return result;
  }

  test("doubled, lost and reordered, they end after a sweep where orderly ones do", { timeout: 600_000 }, async () => {
    const histories = fc.sample(fc.array(step, { minLength: 2, maxLength: 6 }), {
      seed: SEED,
      numRuns: HISTORIES[world.name],
    });
    const verdicts = new Set();
    for (const steps of histories) {
      const orderly = await play(steps, false);
      expect(await play(steps, true), JSON.stringify(steps)).toEqual(orderly);
      expect(orderly.comments).toBe(1);
      verdicts.add(orderly.state);
    }
    expect([...verdicts]).toEqual(expect.arrayContaining(["success", "pending"]));
  });
});
