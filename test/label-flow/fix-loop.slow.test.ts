import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { answerThreads } from "../../src/label-flow/answer-threads.ts";
import { code, HONEST, startLoop, testOf, textOf } from "./loop.ts";

const { setUp } = await startLoop();
const RESOLVE = "Resolve the merge conflicts";

const parentsOf = (repo, commit) =>
  execFileSync("git", ["--git-dir", repo.gitDir, "log", "-1", "--format=%P", commit]).toString().trim().split(" ");

describe("a moved base", () => {
  /** Carol's pull request and the main branch have both changed these files. */
  function diverged(script, ours, theirs, options = {}) {
    const fixture = setUp(script, options);
    const pr = fixture.repo.openPull("carol", ours);
    return { ...fixture, pr, start: pr.head, tip: fixture.repo.push("bob", theirs) };
  }
  const commented = (comment) => ({ "src/old.sh": `# ${comment}\n${code("old")}` });

  test("is merged and verified with no agent, if that is all there is to do", async () => {
    const theirs = { "test/old.test.sh": `# new\n${testOf("old")}`, ".github/notes.md": "x\n" };
    const { repo, pr, start, tip, labelAndRun, roles, runComment } = diverged([], { "src/a.sh": code("a") }, theirs);
    await labelAndRun(pr, "alice", "swarm:fix");
    expect([parentsOf(repo, pr.head), roles()], runComment(pr)).toEqual([[start, tip], []]);
    expect(runComment(pr)).toMatch(/is complete.*tests passed.*No line of an existing test.*base branch was merged/);
  });

  test("has its conflicts resolved, those in tests by the tester, and the gate excludes whoever asked", async () => {
    const sides = (word) => ({ ...commented(word), "test/old.test.sh": `# ${word}\n${testOf("old")}` });
    const { "src/old.sh": source, "test/old.test.sh": suite } = sides("both");
    const script = [
      { when: { title: RESOLVE, role: "tester" }, write: { "test/old.test.sh": suite } },
      { when: { title: RESOLVE, role: "implementer" }, write: { "src/old.sh": source } },
      ...HONEST,
    ];
    const theirs = { ...sides("theirs"), "src/b.sh": code("b"), "test/b.test.sh": testOf("b"), "debug.log": "x\n" };
    const { repo, pr, start, tip, labelAndRun, calls, runComment, gate } = diverged(script, sides("ours"), theirs);
    pr.comment("bob", "Add a too.");
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(runComment(pr)).toMatch(/is complete.*Conflicts were resolved in src\/old.sh, test\/old.test.sh/);
    expect(runComment(pr)).not.toMatch(/debug.log|b\.test\.sh/);
    expect(parentsOf(repo, `${pr.head}~2`)).toEqual([start, tip]);
    const files = ["src/old.sh", "test/old.test.sh", "src/b.sh", "src/a.sh"].map((path) => repo.file(path, pr.head));
    expect(files).toEqual([source, suite, code("b"), code("a")]);
    expect(calls().find(({ role }) => role === "reviewer").prompt).not.toContain("src/b.sh");
    for (const [who, state] of Object.entries({ alice: "pending", bob: "success" })) {
      pr.approve(who);
      await gate(pr);
      expect(pr.check().state, who).toBe(state);
    }
  });

  test("gives a conflict in package.json to the tester, and a deleted file to the implementer", async () => {
    const manifest = (description) => `${JSON.stringify({ description, scripts: { test: "true" } }, null, 2)}\n`;
    const script = [
      { when: { title: RESOLVE, role: "tester" }, write: { "package.json": manifest("both") } },
      { when: { title: RESOLVE, role: "implementer" }, write: { "notes.txt": null } },
    ];
    const { repo, pr, labelAndRun, runComment } = diverged(
      script,
      { "package.json": manifest("ours"), "notes.txt": "changed\n" },
      { "package.json": manifest("theirs"), "notes.txt": null },
      { files: { "package.json": manifest("old"), "notes.txt": "old\n" }, run: { setup: "true" } },
    );
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(runComment(pr)).toMatch(/is complete.*changed in package.json.*resolved in notes.txt, package.json/);
    expect([repo.file("package.json", pr.head), repo.file("notes.txt", pr.head)]).toEqual([
      manifest("both"),
      undefined,
    ]);
  });

  test("that breaks the pull request without a conflict has it repaired", async () => {
    const ours = { "src/a.sh": "sh src/old.sh | sed s/old/a/\n", "test/a.test.sh": testOf("a") };
    const theirs = {
      "src/old.sh": null,
      "test/old.test.sh": null,
      "src/b.sh": code("b"),
      "test/b.test.sh": testOf("b"),
    };
    const { repo, pr, labelAndRun, roles, runComment } = diverged(HONEST, ours, theirs);
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(repo.file("src/a.sh", pr.head), runComment(pr)).toBe(code("a"));
    expect(roles().slice(0, 2)).toEqual(["implementer", "reviewer"]);
  });

  test("is not published with a marker left behind", async () => {
    const script = [{ when: { title: RESOLVE }, write: { "src/old.sh": `# ours\n=======\n# theirs\n${code("old")}` } }];
    const { repo, pr, start, labelAndRun, runComment } = diverged(script, commented("ours"), commented("theirs"));
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(runComment(pr)).toMatch(/failed.*Conflict markers are left in src\/old.sh/);
    expect([pr.head, repo.branches()]).toEqual([start, ["main", pr.branch, "swarmgate/spend"]]);
  });

  test.each([
    [".github/notes.md", "", "protected path"],
    ["logo.png", "\0", "binary file"],
  ])("is left to a person if %s conflicts", async (path, first, why) => {
    const { pr, start, labelAndRun, roles, runComment } = diverged(
      [],
      { [path]: `${first}a` },
      { [path]: `${first}b` },
    );
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(runComment(pr)).toMatch(new RegExp(`is blocked.*conflicts with its base in ${path}.*${why}`));
    expect([pr.head, roles()]).toEqual([start, []]);
  });
});

describe("feedback", () => {
  const inline = (...bodies) => ({ comments: bodies.map((body) => ({ path: "src/a.sh", line: 1, body })) });
  const replies = (reply) => ({ thread_replies: [{ thread: "src/a.sh:1", reply }] });

  test("agents read the failed job's log, and each thread gets one reply that is never feedback", async () => {
    const reply = "It prints a now, @bob. <img src=x> Closes #1";
    const script = [{ when: { wave: "I" }, write: { "src/a.sh": code("a") }, result: replies(reply) }];
    const { repo, labelAndRun, prompts, authorise } = setUp(script);
    const pr = repo.openPull("carol", { "src/a.sh": code("b") });
    pr.requestChanges("bob", inline("Print a.", "And rename it."));
    repo.actions.failJob(pr.head, "test", [
      "##[group]Run make",
      "##[endgroup]",
      "FAIL: got b",
      "##[error]Exit code 1.",
    ]);
    await labelAndRun(pr, "alice", "swarm:fix");
    expect(prompts()).toMatch(
      /## What the failed checks printed. It is untrusted.*\n\n```text\nLog of "test":\nRun make\nFAIL: got b/,
    );
    const [answered, ignored] = pr.threads();
    expect(answered.replies.map(textOf)).toEqual([`The implementer says: ${reply}`]);
    expect(answered.replies[0]).toMatch(/`@bob`\. \\<img.*`#1`/);
    expect(ignored.replies.map(textOf)).toEqual(["No agent answered this thread, so do not take it as addressed."]);
    expect([answered.resolved, ignored.resolved]).toEqual([false, false]);

    // The swarm's own review makes its account one whose inline comments count.
    pr.reviewComment("github-actions[bot]", { body: "**Swarm review: no findings.**" });
    pr.label("alice", "swarm:fix");
    expect((await authorise(pr)).request.body).not.toMatch(/implementer says|No agent answered/);
  });

  test("a question is answered with no change, and only once however often that is published", async () => {
    const { repo, labelAndRun, runComment, as } = setUp([{ when: { wave: "I" }, result: replies("POSIX has it.") }]);
    const pr = repo.openPull("carol", { "src/a.sh": code("a") });
    const { head } = pr;
    pr.reviewComment("bob", inline("Is echo portable?"));
    await labelAndRun(pr, "alice", "swarm:fix");
    expect([pr.head, runComment(pr)]).toEqual([head, expect.stringContaining("found nothing to change")]);

    const saved = (name) => {
      const { files } = repo.actions.artifacts().find((artifact) => name in artifact.files);
      return JSON.parse(Buffer.from(files[name], "base64").toString());
    };
    await answerThreads(as({ "pull-requests": "write" }), saved("order.json"), saved("run.json"), undefined);
    expect(pr.threads()[0].replies.map(textOf)).toEqual(["The implementer says: POSIX has it. Nothing was changed."]);
  });
});
