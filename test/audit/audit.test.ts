import { afterEach, describe, expect, test } from "vitest";
import { audit } from "../../src/audit/audit.ts";
import { connect } from "../../src/github/connect.ts";
import { Repo } from "../../src/github/repo.ts";
import { startFixture } from "../support/github/fixture.ts";
import { config, isSnapshot } from "../support/hosts.ts";

const { github } = await startFixture();
afterEach(() => github.clearIntercepts());

const TEAM = { alice: "write", bob: "write", carol: "write", rita: "read", adam: "admin" };
const CHANGE = { "a.txt": "a\n" };
const TWO_APPROVALS = "gate: { approvals: { pair: 2 } }\n";
const isLogOf = (branch) => (request) =>
  request.path.endsWith("/activity") && request.query.ref === `refs/heads/${branch}`;
const answer = (match, reply, times = 1000) => github.intercept(match, () => reply, { times });

function setUp(files = {}, options = {}) {
  const repo = github.createRepo({ files: { "README.md": "Hello\n", ...files }, collaborators: TEAM, ...options });
  const rows = (more = {}) =>
    audit(new Repo(connect(repo.userToken("adam"), github.url), repo.fullName), { progress() {}, ...more });
  let count = 0;
  return {
    repo,
    rows,
    /** In the order of the merges. */
    outcomes: async (more = {}) => (await rows(more)).map(({ outcome }) => outcome).toReversed(),
    approved(files = { [`file-${count++}.txt`]: "text\n" }, pull = {}) {
      const pr = repo.openPull("alice", files, pull);
      return Object.assign(pr, { approval: pr.approve("bob") });
    },
  };
}

test("a row says who wrote, approved and merged, and by which recipe and rules", async () => {
  const { repo, rows } = setUp(
    config("gate: { rules: [{ name: Notes, when: { paths: [a.txt] }, approvers: [bob] }] }"),
  );
  const pr = repo.openPull("alice", CHANGE, { title: "Add a note" });
  pr.push("carol", { "b.txt": "b\n" });
  for (const reviewer of ["bob", "carol"]) pr.approve(reviewer);
  const commit = pr.merge("adam");
  repo.openPull("alice", { "open.txt": "a\n" });
  repo.openPull("alice", { "closed.txt": "a\n" }).close("alice");
  github.requests.length = 0;
  expect(await rows()).toMatchObject([
    {
      number: 1,
      title: "Add a note",
      outcome: "approved",
      merged_by: "adam",
      merge_commit: commit,
      written_by: ["alice", "carol"],
      ordered_by: [],
      approved_by: ["bob"],
      agent_involved: false,
      recipe: "pair",
      rules: ["Notes"],
      missing: [],
      unknown: [],
    },
  ]);
  expect(github.requests.filter(({ write }) => write)).toEqual([]);
});

test("an agent's work names its requester, and a request after the merge does not count", async () => {
  const { repo, rows } = setUp();
  const pr = repo.openPull("alice", CHANGE);
  pr.assign("carol", "claude[bot]");
  pr.push("claude[bot]", { "b.txt": "b\n" });
  pr.approve("bob");
  pr.merge("alice");
  pr.comment("bob", "@claude follow this up");
  pr.edit("bob", { title: "@claude again", body: "Closes #9" });
  expect(await rows()).toMatchObject([
    {
      outcome: "approved",
      written_by: ["alice", "claude[bot]"],
      ordered_by: ["carol"],
      agent_involved: true,
      agents: ["claude[bot]"],
    },
  ]);
});

test("an order on a later pull request from the same branch does not count", async () => {
  const { repo, outcomes } = setUp();
  const pr = repo.openPull("alice", CHANGE, { branch: "topic" });
  pr.assign("carol", "claude[bot]");
  pr.push("claude[bot]", { "b.txt": "b\n" });
  pr.approve("bob");
  pr.merge("alice");
  const later = repo.openPull("alice", { "c.txt": "c\n" }, { branch: "topic", body: "Closes #99" });
  later.assign("bob", "claude[bot]");
  later.push("claude[bot]", { "d.txt": "d\n" });
  expect(await outcomes()).toEqual(["approved"]);
});

describe.each(["merge", "squash", "rebase"])("with the %s method", (method) => {
  test("an approval stands after the base moves and the branch is deleted and reused; a stale one does not", async () => {
    const { repo, approved, rows } = setUp();
    const good = approved(CHANGE, { branch: "topic" });
    repo.push("carol", { "c.txt": "c\n" });
    good.updateBranch("bob");
    good.merge("alice", { method, deleteBranch: true });
    const stale = approved({ "b.txt": "b\n" }, { branch: "topic" });
    stale.push("alice", { "b.txt": "unseen\n" });
    stale.merge("adam", { method, deleteBranch: true });
    repo.push("bob", { "later.txt": "a\n" }, { branch: "topic" });
    expect(await rows()).toMatchObject([
      { outcome: "bypassed", missing: expect.arrayContaining([expect.stringContaining("`b.txt` changed since")]) },
      { outcome: "approved", written_by: ["alice"] },
    ]);
  });

  test("a pull request is judged by the config from before it, not by its own or today's", async () => {
    const { repo, outcomes, approved } = setUp(config(TWO_APPROVALS));
    const lowering = repo.openPull("alice", config("version: 1\n"));
    lowering.push("alice", CHANGE);
    lowering.approve("bob");
    lowering.merge("adam", { method });
    approved().merge("alice", { method });
    repo.push("adam", config(TWO_APPROVALS));
    expect(await outcomes()).toEqual(["bypassed", "approved"]);
  });

  test("a stack that is merged from the top is judged by the default branch's config of each moment", async () => {
    const { repo, outcomes, approved } = setUp();
    const parent = repo.openPull("alice", CHANGE, { branch: "parent" });
    approved(undefined, { base: "parent" }).merge("alice", { method, deleteBranch: true });
    repo.push("adam", config(TWO_APPROVALS));
    approved(undefined, { base: "parent" }).merge("alice", { method, deleteBranch: true });
    for (const reviewer of ["bob", "carol"]) parent.approve(reviewer);
    parent.merge("alice", { method, deleteBranch: true });
    expect(await outcomes()).toEqual(["approved", "bypassed", "approved"]);
  });

  test("an ordinary pull request costs at most 8 requests, and people are looked up once", async () => {
    const { repo, outcomes, approved } = setUp(config("gate: { approvers: { pair: [acme-x/core] } }"), {
      owner: "acme-x",
      name: method,
      teams: { core: ["bob", "carol"] },
    });
    const cost = async () => {
      github.requests.length = 0;
      await outcomes();
      return github.requests.length;
    };
    const mergeTwo = () => {
      const [good, bad] = [approved(), repo.openPull("alice", { [`${github.now}.txt`]: "a\n" })];
      bad.approve("rita");
      repo.push("carol", { "c.txt": `${github.now}\n` });
      for (const pr of [good, bad]) pr.merge("adam", { method, deleteBranch: true });
    };
    mergeTwo();
    const before = await cost();
    mergeTwo();
    expect(((await cost()) - before) / 2).toBe(5);
    const people = github.requests.map(({ path }) => path).filter((path) => /collaborators|teams/.test(path));
    expect(people).toEqual([...new Set(people)]);
    expect(await outcomes()).toEqual(["approved", "bypassed", "approved", "bypassed"]);
  });
});

test("a stack that is merged from the bottom keeps the child's approval", async () => {
  const { outcomes, approved } = setUp();
  const parent = approved(CHANGE, { branch: "parent" });
  const child = approved(undefined, { base: "parent" });
  for (const pr of [parent, child]) pr.merge("alice", { deleteBranch: true });
  expect(await outcomes()).toEqual(["approved", "approved"]);
});

test("pull requests that a merge queue lands in one push are judged by the config from before that push", async () => {
  const { repo, approved, rows } = setUp();
  const queued = [approved(config(TWO_APPROVALS)), approved(), repo.openPull("alice", CHANGE)];
  for (const pr of queued) pr.enqueue("carol");
  repo.mergeQueued(3);
  repo.push("carol", { "c.txt": "c\n" });
  expect(await rows()).toMatchObject([
    { number: 3, outcome: "bypassed", unknown: [] },
    { number: 2, outcome: "approved", merged_by: "carol" },
    { number: 1, outcome: "approved" },
  ]);
});

test("a merge is found behind more than 1,000 later pushes", async () => {
  const { repo, outcomes, approved } = setUp();
  const commit = approved().merge("alice");
  const other = repo.push("carol", { "c.txt": "c\n" });
  for (let i = 0; i < 1010; i++) repo.push("carol", null, { from: i % 2 ? other : commit });
  expect(await outcomes()).toEqual(["approved"]);
});

const objected = (pr) => pr.requestChanges("carol");
const STORIES = {
  "an approval": ["bypassed", (pr) => pr.dismiss("adam", pr.approval), (pr) => pr.approve("carol")],
  "a dismissed approval": ["approved", () => {}, (pr) => pr.dismiss("adam", pr.approval)],
  "a request for changes": ["approved", () => {}, (pr) => pr.requestChanges("bob")],
  "a dismissed request for changes": ["bypassed", objected, (pr, review) => pr.dismiss("adam", review)],
  "a new blocking label": ["approved", () => {}, (pr) => pr.label("carol", "hold")],
  "a removed blocking label": ["bypassed", (pr) => pr.label("carol", "hold"), (pr) => pr.unlabel("carol", "hold")],
  "a riskier title": ["approved", () => {}, (pr) => pr.edit("carol", { title: "feat!: drop it" })],
  "a milder title": [
    "bypassed",
    (pr) => pr.edit("alice", { title: "feat!: drop it" }),
    (pr) => pr.edit("carol", { title: "Tidy" }),
  ],
  "a riskier description": ["approved", () => {}, (pr) => pr.edit("carol", { body: "BREAKING CHANGE: gone" })],
  "a milder description": [
    "bypassed",
    (pr) => pr.edit("alice", { body: "BREAKING CHANGE: gone" }),
    (pr) => pr.edit("carol", { body: "Tidy" }),
  ],
};

test.each(Object.keys(STORIES))("%s after the merge changes nothing", async (name) => {
  const [outcome, before, after] = STORIES[name];
  const { outcomes, approved } = setUp(config("gate: { approvals: { team: 2 }, block_labels: [hold] }"));
  const pr = approved({ "src/a.ts": "const a = 1;\n" });
  const result = before(pr);
  pr.merge("adam");
  expect(await outcomes()).toEqual([outcome]);
  after(pr, result);
  expect(await outcomes()).toEqual([outcome]);
});

test("CODEOWNERS and the organisation's config are those of the merge", async () => {
  const { repo, outcomes, approved } = setUp({
    ...config("gate: { approvers: { pair: [codeowners] } }"),
    CODEOWNERS: "* @carol\n",
  });
  approved().merge("adam");
  repo.push("adam", { CODEOWNERS: "* @bob\n" });
  approved().merge("adam");
  const organisation = github.createRepo({
    owner: repo.owner,
    name: ".github",
    files: config(TWO_APPROVALS),
    collaborators: TEAM,
  });
  approved().merge("adam");
  organisation.push("adam", config("version: 1\n"));
  approved().merge("adam");
  expect(await outcomes()).toEqual(["bypassed", "approved", "bypassed", "approved"]);
  // A proposed config replaces the repository's, and cannot weaken the organisation's.
  expect(await outcomes({ proposedConfig: "version: 1\n" })).toEqual(["approved", "approved", "bypassed", "approved"]);
  expect(await outcomes({ proposedConfig: TWO_APPROVALS })).toEqual(Array(4).fill("bypassed"));
});

test("with a deleted fork an approval is unknown, however many there are, but a plain bypass stays one", async () => {
  const { repo, outcomes, rows } = setUp();
  const stories = [
    (pr) => pr.approve("bob"),
    (pr) => [pr.approve("bob"), pr.approve("carol")],
    (pr) => pr.approve("rita"),
    (pr) => [pr.approve("bob"), pr.requestChanges("carol")],
  ];
  for (const [index, story] of stories.entries()) {
    const pr = repo.openPull("olga", { [`${index}.txt`]: "a\n" }, { fork: true });
    story(pr);
    pr.merge("adam", { deleteBranch: true });
  }
  expect(await outcomes()).toEqual(["approved", "approved", "bypassed", "bypassed"]);
  github.deleteAccount("olga");
  expect(await outcomes()).toEqual(["unknown", "unknown", "bypassed", "bypassed"]);
  expect((await rows()).at(-1)).toMatchObject({
    agent_involved: null,
    missing: [],
    approved_by: null,
    ordered_by: null,
    unknown: ["GitHub does not show who made each push to the branch.", expect.stringContaining("`bob`")],
  });
});

test("an approver's deleted account, an unreadable team and an expired log are unknown", async () => {
  const deleted = setUp({}, { collaborators: { ...TEAM, gina: "write" } });
  const pr = deleted.repo.openPull("alice", CHANGE);
  pr.approve("gina");
  pr.merge("alice");
  github.deleteAccount("gina");
  expect(await deleted.outcomes()).toEqual(["unknown"]);

  const team = setUp(config("gate: { approvers: { pair: [nobody/core] } }"));
  team.approved().merge("alice");
  expect(await team.outcomes()).toEqual(["unknown"]);

  const old = setUp();
  old.approved().merge("alice");
  old.repo.openPull("alice", CHANGE).merge("adam");
  answer(isLogOf("main"), { status: 200, body: [] });
  expect(await old.rows()).toMatchObject([
    { outcome: "bypassed", recipe: null, missing: ["Too few independent approvals."] },
    { outcome: "unknown" },
  ]);
});

test("an approval in the second of the merge is unknown", async () => {
  const { repo, outcomes } = setUp();
  const pr = repo.openPull("alice", CHANGE);
  pr.merge("adam");
  github.advance(-1);
  pr.approve("bob");
  expect(await outcomes()).toEqual(["unknown"]);
});

test("`since` goes by the merge, across pages, and not by a later comment", async () => {
  const { repo, rows } = setUp();
  const old = Array.from({ length: 101 }, (_, i) => repo.openPull("alice", { [`${i}.txt`]: "a\n" }));
  for (const pr of old) pr.merge("adam");
  const since = github.now * 1000;
  for (const pr of old.slice(0, 100)) pr.comment("bob", "Thanks");
  expect((await rows({ since })).map(({ number }) => number)).toEqual([101]);
});

test("one pull request that cannot be read is unknown, and the rest are judged", async () => {
  const { approved, rows } = setUp();
  for (let i = 0; i < 3; i++) approved().merge("alice");
  answer((request) => isSnapshot(request) && request.body.variables.number === 2, {
    status: 422,
    body: { message: "No" },
  });
  expect(await rows()).toMatchObject([
    { outcome: "approved" },
    {
      outcome: "unknown",
      merged_by: "alice",
      approved_by: null,
      unknown: [expect.stringContaining("could not be read")],
    },
    { outcome: "approved" },
  ]);
});

test.each([
  ["the list", ({ body }) => String(body.query).startsWith("query MergedPulls")],
  ["a pull request", isSnapshot],
  ["a shared log", isLogOf("main")],
])("a rate limit on %s is waited out", async (_where, match) => {
  const { approved, outcomes } = setUp();
  approved().merge("alice");
  answer(match, { status: 403, headers: { "retry-after": "1800" }, body: { message: "rate limit" } }, 1);
  const [waits, messages] = [[], []];
  expect(await outcomes({ wait: async (ms) => waits.push(ms), progress: (line) => messages.push(line) })).toEqual([
    "approved",
  ]);
  expect([waits, messages]).toEqual([
    [1_802_000],
    ["GitHub's rate limit is reached. Waiting 30 min.", "[1/1] #1 approved"],
  ]);
});
