import { expect, it } from "vitest";
import { startFixture } from "./fixture.ts";

const { github, client, setUp } = await startFixture();

it("knows the viewer as the App's bot, but drops [bot] from authors", async () => {
  const { repo, app, query } = setUp();
  repo.openPull("dependabot[bot]", { a: "1" }).comment(github.app.login, "ours");
  expect(await app.graphql("{ viewer { login } }")).toEqual({ viewer: { login: "swarmgate[bot]" } });
  const fields = "author { __typename login } comments(first: 5) { nodes { viewerDidAuthor author { login } } }";
  expect((await query(`pullRequest(number: 1) { ${fields} }`)).pullRequest).toEqual({
    author: { __typename: "Bot", login: "dependabot" },
    comments: { nodes: [{ viewerDidAuthor: true, author: { login: "swarmgate" } }] },
  });
});

it("reads trees and blobs by expression", async () => {
  const { repo, query } = setUp({ files: { "dir/a.txt": "hi", "dir/b.bin": Buffer.from([0]) } });
  const blob = "... on Blob { text byteSize isBinary isTruncated }";
  expect(
    await query(`defaultBranchRef { name target { oid } } absent: object(expression: "HEAD:nope") { oid }
      object(expression: "HEAD:dir") { ... on Tree { entries { path mode object { ${blob} } } } }`),
  ).toMatchObject({
    defaultBranchRef: { name: "main", target: { oid: repo.tip() } },
    absent: null,
    object: {
      entries: [
        { path: "dir/a.txt", mode: 0o100644, object: { text: "hi", byteSize: 2, isTruncated: false } },
        { path: "dir/b.bin", object: { text: null, isBinary: true } },
      ],
    },
  });
});

it("shows reviews as they stand: moved, dismissed, by a reader, by a deleted account", async () => {
  const { repo, query } = setUp();
  const pr = repo.openPull("alice", { a: "1" });
  const first = pr.head;
  const moved = pr.approve("bob");
  pr.dismiss("alice", pr.requestChanges("rita"));
  pr.approve("dora");
  pr.push("alice", { a: "2" });
  pr.moveReview(moved);
  github.deleteAccount("dora");
  const { pullRequest } = await query(
    "pullRequest(number: 1) { reviews(first: 9) { nodes { state author { login } can: authorCanPushToRepository commit { oid } } } }",
  );
  expect(pullRequest.reviews.nodes).toEqual([
    { state: "APPROVED", author: { login: "bob" }, can: true, commit: { oid: pr.head } },
    { state: "DISMISSED", author: { login: "rita" }, can: false, commit: { oid: first } },
    { state: "APPROVED", author: null, can: false, commit: { oid: first } },
  ]);
});

it("matches commit authors by email, and signs only web commits", async () => {
  const { repo, query } = setUp();
  const pr = repo.openPull("alice", { a: "1" }, { author: "bob", coAuthors: ["someone@example.com"] });
  pr.applySuggestion("alice", pr.suggest("rita", "a", "2"));
  const commit = "authors(first: 5) { nodes { user { login } } } committedViaWeb signature { wasSignedByGitHub }";
  const { pullRequest } = await query(
    `pullRequest(number: 1) { commits(first: 5) { nodes { commit { ${commit} } } } }`,
  );
  const authors = (...logins) => ({ nodes: logins.map((login) => ({ user: login && { login } })) });
  expect(pullRequest.commits.nodes.map((node) => node.commit)).toEqual([
    { authors: authors("bob", null), committedViaWeb: false, signature: null },
    { authors: authors("alice", "rita"), committedViaWeb: true, signature: { wasSignedByGitHub: true } },
  ]);
});

it("pages through 250 commits and counts them all", async () => {
  const { repo, query } = setUp();
  repo.openPull("alice", { a: "1" }, { count: 260 });
  const pages = [];
  for (let after = null, more = true; more; ) {
    const fields = "totalCount nodes { commit { oid } } pageInfo { hasNextPage endCursor }";
    const { commits } = (
      await query(`pullRequest(number: 1) { commits(first: 100, after: ${JSON.stringify(after)}) { ${fields} } }`)
    ).pullRequest;
    pages.push(`${commits.nodes.length}/${commits.totalCount}`);
    ({ endCursor: after, hasNextPage: more } = commits.pageInfo);
  }
  expect(pages).toEqual(["100/260", "100/260", "50/260"]);
});

it("retargets a stack when its parent merges, and closes the parent's issue", async () => {
  const { repo, query } = setUp();
  repo.openIssue("rita");
  const parent = repo.openPull("alice", { a: "1" }, { body: "Fixes #1" });
  repo.openPull("alice", { b: "1" }, { base: parent.branch });
  parent.merge("bob", { deleteBranch: true });
  expect(
    await query(`pullRequest(number: 2) { state mergedBy { login } closingIssuesReferences(first: 5) { nodes { state } } }
      pullRequests(states: OPEN, first: 5) { nodes { baseRefName changedFiles
        timelineItems(first: 5, itemTypes: [AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, BASE_REF_CHANGED_EVENT]) { nodes { __typename } } } }`),
  ).toEqual({
    pullRequest: {
      state: "MERGED",
      mergedBy: { login: "bob" },
      closingIssuesReferences: { nodes: [{ state: "CLOSED" }] },
    },
    pullRequests: {
      nodes: [
        {
          baseRefName: "main",
          changedFiles: 1,
          timelineItems: { nodes: [{ __typename: "AutomaticBaseChangeSucceededEvent" }] },
        },
      ],
    },
  });
});

it("builds each queue entry on the one ahead", async () => {
  const { repo, query } = setUp();
  const heads = ["a", "b"].map((path) => repo.openPull("alice", { [path]: "1" }).enqueue("bob"));
  const entry = "position headCommit { oid parents(first: 1) { nodes { oid } } } pullRequest { isInMergeQueue }";
  const { mergeQueue } = await query(`mergeQueue(branch: "main") { entries(first: 5) { nodes { ${entry} } } }`);
  expect(mergeQueue.entries.nodes).toMatchObject([
    { position: 1, headCommit: { oid: heads[0] }, pullRequest: { isInMergeQueue: true } },
    { position: 2, headCommit: { oid: heads[1], parents: { nodes: [{ oid: heads[0] }] } } },
  ]);
});

it("shows a commit's latest checks to a token that may read them", async () => {
  const { repo, app, at, query } = setUp();
  const actions = client(repo.actionsToken({ contents: "read", statuses: "write" }));
  await actions.repos.createCommitStatus({ ...at, sha: repo.tip(), context: "c", state: "pending" });
  for (const conclusion of ["failure", "success"])
    await app.checks.create({ ...at, name: "c", head_sha: repo.tip(), conclusion });
  const fields = `object(oid: "${repo.tip()}") { ... on Commit { status { context(name: "c") { state creator { login } } }
    checkSuites(first: 5, filterBy: { checkName: "c" }) { nodes { app { slug } checkRuns(first: 5) { nodes { conclusion } } } } } }`;
  expect((await query(fields)).object).toEqual({
    status: { context: { state: "PENDING", creator: { login: "github-actions" } } },
    checkSuites: { nodes: [{ app: { slug: "swarmgate" }, checkRuns: { nodes: [{ conclusion: "SUCCESS" }] } }] },
  });
  await expect(query(fields, actions)).rejects.toMatchObject({ errors: [{ type: "FORBIDDEN" }] });
  await expect(query("pullRequest(number: 9) { title }")).rejects.toMatchObject({ errors: [{ type: "NOT_FOUND" }] });
});

it.each([
  ["a field that GitHub lacks", "nonsense", /Cannot query field/],
  ["a field that the stand-in lacks", "description", /Repository.description is not implemented/],
  ["an argument that it would ignore", 'pullRequests(first: 1, labels: ["x"]) { totalCount }', /\(labels\) is not/],
  ["a connection with no size", "pullRequests { nodes { number } }", /needs one of/],
  ["a page of 101", "pullRequests(first: 101) { nodes { number } }", /limit of 100/],
  [
    "too many nodes",
    "pullRequests(first: 100) { nodes { commits(first: 100) { nodes { commit { authors(first: 100) { nodes { name } } } } } } }",
    /limit is 500000/,
  ],
])("reports %s", async (_, fields, message) => {
  await expect(setUp().query(fields)).rejects.toThrow(message);
  expect(github.takeProblems()).toEqual([expect.stringMatching(message)]);
});
