import { expect, test, vi } from "vitest";
import { config, throughBothHosts } from "../support/hosts.ts";

const ASK = "request_reviews: true\n";
const CHANGE = { "src/cart.ts": "export const total = 100;\n" };
const isHistory = ({ body }) => String(body.query).startsWith("query History");
const isAsking = ({ path }) => path.endsWith("/requested_reviewers");

throughBothHosts("Suggested reviewers", (world) => {
  /** Each of `authors` makes one commit to the cart, the last one most recently. */
  function shop(settings, authors, files = {}, options = {}) {
    const repo = world.repo({ ...config(settings), ...files }, options);
    for (const [n, author] of authors.entries()) repo.push(author, { "src/cart.ts": `export const total = ${n};\n` });
    repo.takeEvents();
    world.github.requests.length = 0;
    return repo;
  }
  const timesAsked = () => world.github.requests.filter(isAsking).length;

  test("nobody is asked by default", async () => {
    const repo = shop("", ["bob"]);
    repo.openPull("alice", CHANGE);
    expect(await repo.settle()).toBe(true);
    expect(timesAsked()).toBe(0);
  });

  test("those who know the file are asked, unless their approval would not count", async () => {
    const authors = ["bob", "alice", "rita", "dependabot[bot]", "adam", "carol", "stranger@example.com"];
    const repo = shop(`${ASK}gate: { machine_users: [adam] }\n`, authors);
    const pr = repo.openPull("alice", CHANGE, { coAuthors: ["carol"] });
    expect(await repo.settle()).toBe(true);
    expect(pr.requestedReviewers()).toEqual(["bob"]);
  });

  test("a contributor is not asked under mutual_review either", async () => {
    const repo = shop(`${ASK}gate: { mutual_review: true }\n`, ["bob", "alice", "carol"]);
    const pr = repo.openPull("alice", CHANGE, { coAuthors: ["carol"] });
    await repo.settle();
    expect(pr.requestedReviewers()).toEqual(["bob"]);
  });

  test("the people asked cover each set of code owners, so that their approvals pass the gate", async () => {
    const collaborators = Object.fromEntries(["alice", "bob", "carol", "dave", "erin"].map((name) => [name, "write"]));
    const owners = { ".github/CODEOWNERS": "/src/ @bob @carol @dave\n/lib/ @Erin\n" };
    const settings = `${ASK}gate: { approvers: [codeowners] }\n`;
    const repo = shop(settings, ["bob", "carol", "dave"], owners, { collaborators });
    const pr = repo.openPull("alice", { ...CHANGE, "lib/tax.ts": "export const rate = 1;\n" });
    await repo.settle();
    expect(pr.requestedReviewers().toSorted()).toEqual(["carol", "dave", "erin"]);

    for (const login of pr.requestedReviewers()) pr.approve(login);
    expect((await repo.gate(pr)).state).toBe("success");
  });

  test("a rule's approver is asked before those who know the file", async () => {
    const repo = shop(`${ASK}gate:\n  rules: [{ name: money, when: { paths: [src/] }, approvers: [adam] }]\n`, ["bob"]);
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    expect(pr.requestedReviewers()).toEqual(["adam", "bob"]);
  });

  test("where GitHub lists no writers, the access of those who know the file is looked up", async () => {
    const repo = shop(ASK, ["bob", "rita"]);
    const refuse = () => ({ status: 403, body: { message: "Resource not accessible by integration" } });
    world.github.intercept(({ path }) => path.endsWith("/collaborators"), refuse, { times: 99 });
    const pr = repo.openPull("alice", CHANGE);
    await repo.settle();
    expect(pr.requestedReviewers()).toEqual(["bob"]);
  });

  test("they are asked once it is ready, and not again after a repeated event, a removal or an answer", async () => {
    const repo = shop(ASK, ["bob", "carol"]);
    const pr = repo.openPull("alice", CHANGE, { draft: true });
    await repo.settle();
    expect(timesAsked()).toBe(0);

    pr.markReady("alice");
    const ready = repo.takeEvents().at(-1);
    await repo.deliver(ready);
    await repo.deliver(ready);
    expect(pr.requestedReviewers()).toEqual(["carol", "bob"]);

    pr.removeReviewRequest("alice", "bob");
    pr.reviewComment("carol");
    pr.push("alice", { "src/cart.ts": "export const total = 101;\n" });
    pr.toDraft("alice");
    pr.markReady("alice");
    expect(await repo.settle()).toBe(true);
    expect(pr.requestedReviewers()).toEqual([]);
    expect(timesAsked()).toBe(1);
  });

  test("someone whom a person asked and let go, or who has reviewed the draft, is left alone", async () => {
    const repo = shop(ASK, ["adam", "bob", "carol"]);
    const pr = repo.openPull("alice", CHANGE, { draft: true });
    pr.requestReview("alice", "bob");
    pr.removeReviewRequest("alice", "bob");
    pr.reviewComment("carol");
    pr.markReady("alice");
    await repo.settle();
    expect(pr.requestedReviewers()).toEqual(["adam"]);
  });

  test("a refused request leaves the check and the comment alone, and the next event tries again", async () => {
    const repo = shop(ASK, ["bob"]);
    world.github.intercept(isAsking, () => ({ status: 422, body: { message: "Validation Failed" } }));
    const pr = repo.openPull("alice", CHANGE);
    const opened = repo.takeEvents().at(-1);
    expect(await repo.deliver(opened)).toBe(false);
    expect(repo.checkHistory(pr.head)).toEqual(["pending"]);
    expect(pr.comments()).toHaveLength(1);

    expect(await repo.deliver(opened)).toBe(true);
    expect(pr.requestedReviewers()).toEqual(["bob"]);
  });

  test("the comment names a security fix in the file under its old name, for one request", async () => {
    const repo = shop("", ["bob"]);
    const text = "export const total = 7;\n";
    const fix = repo.push("bob", { "src/cart.ts": text }, { message: "Fix XSS in the cart" });
    repo.takeEvents();
    const seen = vi.fn();
    world.github.intercept(isHistory, seen, { times: 99 });
    const pr = repo.openPull("alice", { "src/cart.ts": null, "src/basket.ts": text });
    await repo.settle();
    expect(pr.comments()[0].body).toContain(fix.slice(0, 7));
    expect(seen).toHaveBeenCalledOnce();
  });

  test("if the history cannot be read, it is not tried again, and the plan goes on without it", async () => {
    const repo = shop(ASK, ["bob"], { CODEOWNERS: "* @carol\n" });
    const timeOut = vi.fn(() => ({ status: 502, body: { message: "Timed out" } }));
    world.github.intercept(isHistory, timeOut, { times: 99 });
    const pr = repo.openPull("alice", CHANGE);
    expect(await repo.settle()).toBe(true);
    expect(pr.comments()).toHaveLength(1);
    expect(pr.requestedReviewers()).toEqual(["carol"]);
    expect(timeOut).toHaveBeenCalledOnce();
  });
});
