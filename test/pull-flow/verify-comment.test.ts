import { expect, test } from "vitest";
import { encodeRecord, resultOf } from "../../src/pull-flow/verify/record.ts";
import { config, throughBothHosts } from "../support/hosts.ts";
import { CHANGE, proofFor, verifyJobs, WORKFLOW } from "./verify-support.ts";

throughBothHosts("The result of swarm:verify", (world) => {
  const bodies = (pr) => pr.comments().map(({ body }) => body);
  function setUp(files = {}) {
    const repo = world.repo({ ...WORKFLOW, ...files });
    return { repo, pr: repo.openPull("alice", CHANGE), ...verifyJobs(world.github, repo) };
  }

  test("joins the plan comment, outlasts its updates, leaves the verdict alone, and is stale after a push", async () => {
    const { repo, pr, verify } = setUp();
    const before = await repo.gate(pr);
    const { head } = pr;
    await verify(pr);
    const [published] = bodies(pr);
    expect(published).toMatch(/Swarm plan[\s\S]*\*\*Verify: proven\*\* at \[`\w{7}`\]/);
    expect(published).toContain(`/blob/${head}/src/a.js#L2)`);
    expect(await repo.gate(pr)).toMatchObject({ state: "pending", details: before.details });
    expect(bodies(pr)).toEqual([published]);

    pr.approve("bob");
    await repo.settle();
    expect(bodies(pr)).not.toEqual([published]);
    expect(bodies(pr)).toEqual([expect.stringContaining("**Verify: proven**")]);

    pr.push("alice", { "b.txt": "b\n" });
    await repo.settle();
    expect(bodies(pr)).toEqual([expect.stringMatching(`Verify: stale.*${head.slice(0, 7)}`)]);
  });

  test("gets a comment of its own while there is no plan comment, which the gate then takes in", async () => {
    const { repo, pr, verify } = setUp(config("comment: risky\n"));
    await verify(pr);
    expect(bodies(pr)).toEqual([expect.stringMatching(/^<!-- swarmgate:verify -->[\s\S]*Verify: proven/)]);
    await repo.settle();
    expect(bodies(pr)).toEqual([expect.stringMatching(/Swarm plan[\s\S]*Verify: proven/)]);
  });

  test("is marked stale with `comment: off` too", async () => {
    const { repo, pr, verify } = setUp(config("comment: off\n"));
    await verify(pr);
    pr.push("alice", { "b.txt": "b\n" });
    await repo.settle();
    expect(bodies(pr)).toEqual([expect.stringMatching(/^<!-- swarmgate:verify -->[\s\S]*Verify: stale/)]);
  });

  test("is not taken from a person's comment, and an edit that makes it unreadable drops it", async () => {
    const { repo, pr, verify } = setUp();
    await repo.settle();
    await verify(pr);
    const [{ id, body }] = pr.comments();
    const result = { ...resultOf(proofFor({ base: repo.tip(), head: pr.head })), workflowRun: 1 };
    pr.comment(
      "rita",
      `<!-- swarmgate:verify -->\n<!-- swarmgate:verify-record ${encodeRecord({ version: 1, result })} -->`,
    );
    pr.editComment(
      "alice",
      id,
      body.replace(/verify-record \S+/, `verify-record ${encodeRecord({ version: 2, result })}`),
    );
    expect(await repo.settle()).toBe(true);
    expect(bodies(pr)).toEqual([expect.not.stringContaining("Verify"), expect.any(String)]);
  });

  test("the label starts no agents, and without the workflow the comment says so", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.label("bob", "Swarm: Verify");
    await repo.settle();
    expect(bodies(pr)).toEqual([
      expect.stringContaining("the default branch has no `.github/workflows/swarm-verify.yml`"),
    ]);
    pr.approve("bob");
    expect((await repo.gate(pr)).state).toBe("success");
  });
});
