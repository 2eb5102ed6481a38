import { expect, test } from "vitest";
import { runAction } from "../support/action-process.ts";
import { relayed } from "../support/github/relayed.ts";
import { config, isSnapshot, success, throughBothHosts } from "../support/hosts.ts";

const CHANGE = { "a.txt": "a\n" };
const isActivity = ({ path }) => path.endsWith("/activity");
const isCheckWrite = ({ method, path }) => method !== "GET" && /check-runs|statuses/.test(path);

throughBothHosts("Races and errors", (world) => {
  async function green() {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    const review = pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
    return { repo, pr, review };
  }

  test("an event that is ahead of the API puts no green on its commit", async () => {
    const { repo, pr } = await green();
    const ahead = repo.push("alice", { "b.txt": "b\n" }, { branch: "elsewhere", from: pr.head });
    pr.edit("alice", { title: "New" });
    const event = repo.takeEvents().at(-1);
    Object.assign(event.payload, { action: "synchronize", before: pr.head, after: ahead });
    event.payload.pull_request.head.sha = ahead;
    await repo.deliver(event);
    expect(repo.check(ahead)).toBeUndefined();
  });

  test.each([
    ["after the first read", isSnapshot, "after"],
    ["just before the write", isCheckWrite, "before"],
  ])("a push %s is never green, and gets its own check", async (_moment, match, when) => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    pr.approve("bob");
    world.github.intercept(match, () => pr.push("alice", { "b.txt": "b\n" }), { when });
    await repo.settle();
    expect(repo.checkHistory(pr.head)).toEqual(["pending"]);
  });

  test("when the slower of two evaluations read older facts, the check still ends up current", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    const review = pr.approve("bob");
    world.github.intercept(isCheckWrite, async () => {
      pr.dismiss("adam", review);
      await repo.race(repo.takeEvents().at(-1));
    });
    await repo.settle();
    expect(repo.checkHistory(pr.head)).toContain("success");
    expect(pr.check().state).toBe("pending");
  });

  const RATE_LIMITS = [
    [
      "a rate limit",
      isActivity,
      { status: 403, body: { message: "API rate limit exceeded" }, headers: { "retry-after": "0" } },
    ],
    [
      "a GraphQL error inside a 200",
      isSnapshot,
      { status: 200, body: { data: null, errors: [{ type: "RATE_LIMITED", message: "Slow down" }] } },
    ],
  ];

  const ERRORS = [
    ["a 500", isActivity, { status: 500, body: { message: "Server Error" } }],
    // The App does not retry a limited request but the whole job, later. test/app/rate-limit-contract.ts covers that.
    ...(world.name === "Action" ? RATE_LIMITS : []),
  ];

  test.each(ERRORS)("%s is retried, and resets a green check if it lasts", async (_error, match, reply) => {
    const { repo, pr } = await green();
    world.github.intercept(match, () => reply, { times: 2 });
    pr.comment("bob", "/swarm recheck");
    expect(await repo.settle()).toBe(true);
    expect(pr.check().state).toBe("success");

    const restore = world.github.intercept(match, () => reply, { times: 100 });
    pr.comment("bob", "/swarm recheck");
    expect(await repo.settle()).toBe(false);
    expect(pr.check()).toMatchObject({ state: "pending", title: expect.stringContaining("could not read") });

    restore();
    pr.comment("bob", " /Swarm recheck\r\n");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a comment that cannot be written does not hold up the check", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    const locked = { status: 403, body: { message: "Unable to create comment because issue is locked." } };
    world.github.intercept(
      ({ path }) => path.endsWith("/comments"),
      () => locked,
      { times: 100 },
    );
    expect(await repo.settle()).toBe(false);
    expect(pr.check().state).toBe("success");
  });

  test("a failure to read what only the plan needs leaves the check green", async () => {
    const repo = world.repo(config("persona_router: { mid_conversation: explicit_only }"));
    const pr = repo.openPull("alice", CHANGE);
    const first = pr.head;
    pr.push("alice", { "b.txt": "b\n" });
    pr.approve("bob");
    world.github.intercept(
      ({ path }) => path.includes("/compare/") && path.endsWith(first),
      () => ({ status: 403, body: { message: "Refused" } }),
      { times: 100 },
    );
    expect(await repo.settle()).toBe(false);
    expect([repo.checkHistory(pr.head), pr.comments()]).toEqual([["success"], []]);
  });

  test("a plan that fails once and is then written counts as no failure", async () => {
    const repo = world.repo(config("persona_router: { mid_conversation: explicit_only }"));
    const pr = repo.openPull("alice", CHANGE);
    const first = pr.head;
    pr.push("alice", { "b.txt": "b\n" });
    world.github.intercept(
      ({ path }) => path.includes("/compare/") && path.endsWith(first),
      () => ({ status: 403, body: { message: "Refused" } }),
    );
    expect([await repo.settle(), pr.comments().length]).toEqual([true, 1]);
  });

  test("a check that GitHub gives back in another form than it was sent still passes", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    pr.approve("bob");
    const reword = ({ body }) => {
      if (body.output) body.output.title += ".";
      else body.description += ".";
    };
    world.github.intercept(isCheckWrite, reword, { times: 100 });
    expect(await repo.gate(pr)).toMatchObject({ state: "success", title: "Approved by bob." });
  });

  test("a fork and a linked issue that the token may not see count as hidden, and are no error", async () => {
    const repo = world.repo();
    const pr = repo.openPull("olga", CHANGE, { fork: true });
    let isOurs = false;
    const hide = async ({ headers, body }) => {
      isOurs = true;
      const request = { method: "POST", headers: { authorization: headers.authorization }, body: JSON.stringify(body) };
      const { data } = await (await fetch(`${world.github.url}/graphql`, request)).json();
      isOurs = false;
      Object.assign(data.repository.pullRequest, { headRepository: null, closingIssuesReferences: { nodes: [null] } });
      const errors = [["headRepository"], ["closingIssuesReferences", "nodes", 0]].map((path) => ({
        type: "FORBIDDEN",
        message: "Resource not accessible by integration",
        path: ["repository", "pullRequest", ...path],
      }));
      return { status: 200, body: { data, errors } };
    };
    world.github.intercept((request) => !isOurs && isSnapshot(request), hide, { times: 100 });
    expect((await repo.gate(pr)).title).toContain("Needs 2 independent approvals");
  });

  test("an outage while a merge is handled does not make it look like a bypass", async () => {
    const { repo, pr } = await green();
    pr.merge("alice");
    const restore = world.github.intercept(isSnapshot, () => ({ status: 401, body: { message: "No" } }), {
      times: 100,
    });
    expect(await repo.settle()).toBe(false);
    restore();
    pr.comment("bob", "/swarm recheck");
    await repo.settle();
    expect([pr.check().state, pr.comments().filter(({ body }) => body.includes("merged while"))]).toEqual([
      "success",
      [],
    ]);
  });

  if (world.name === "Action")
    test("a fork's review is found even if its relay names the base repository", async () => {
      const repo = world.repo();
      const pr = repo.openPull("olga", CHANGE, { fork: true });
      await repo.settle();
      pr.approve("bob");
      const event = repo.takeEvents().at(-1);
      const { payload } = relayed(event);
      payload.workflow_run.head_repository = payload.repository;
      await runAction(world.github, repo, { name: "workflow_run", payload });
      expect(pr.check().state).toBe("success");
    });

  const REPAIRS = {
    "/swarm recheck": (_repo, pr) => pr.comment("rita", "/swarm recheck"),
    "the sweep": (repo) => repo.sweep(),
    ...(world.name === "App" ? { "Re-run": (_repo, pr) => pr.rerunCheck("bob") } : {}),
  };

  test.each(Object.keys(REPAIRS))("%s repairs a lost dismissal and a lost approval", async (how) => {
    const { repo, pr, review } = await green();
    for (const [act, state] of [
      [() => pr.dismiss("adam", review), "pending"],
      [() => pr.approve("carol"), "success"],
    ]) {
      act();
      repo.takeEvents();
      await REPAIRS[how](repo, pr);
      expect((await repo.gate(pr)).state).toBe(state);
    }
  });

  test("the sweep finds a pull request whose every event was lost", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", CHANGE);
    await repo.sweep();
    expect([pr.check().state, pr.comments().length]).toEqual(["pending", 1]);
  });
});
