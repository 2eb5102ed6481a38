import { expect, test } from "vitest";
import { code, HONEST, startLoop, writesTest } from "./loop.ts";

const { github, setUp } = await startLoop();

const png = (text: string) => Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.from(text)]);
const asks = { when: { wave: "I" }, status: "blocked", notes: "Which letter?" };

/** The images in the latest saved run, by file name. */
function savedImages(repo) {
  const { files } = repo.actions.artifacts().findLast(({ name }) => name.startsWith("swarm-run-"));
  const images = Object.entries(files).filter(([path]) => path.startsWith("images/"));
  return Object.fromEntries(images.map(([path, content]) => [path.slice(7), Buffer.from(content, "base64")]));
}

test("agents get the writers' and the reporter's comments, a linked issue and a private screenshot", async () => {
  const { repo, issue, label, swarm, calls, prompts, runComment } = setUp();
  const design = repo.openIssue("bob", { title: "Letters", body: "BACKGROUND<!-- HIDDEN -->" });
  const shot = issue.attach(png("shot"));
  issue.comment("olga", `STEPS: run it.\n<img width="9" alt="HIDDEN" src="${shot}" />`);
  issue.comment("bob", `CORRECTION: this is no authentication bypass or SQL injection. See #${design.number}.`);
  issue.comment("rita", `OUTSIDER ${issue.attach(png("other"))}`);
  issue.comment("olga", `![](${issue.attach(Buffer.from("#!/bin/sh"))}) ![](${github.url}/elsewhere.png)`);
  const event = label(issue, "alice", "swarm");
  issue.comment("bob", "LATER");
  await swarm(event);

  for (const { prompt } of calls()) {
    expect(prompt).toContain("Comment by olga (opened the issue, not a writer):\n> STEPS: run it.\n> ![](image-1.png)");
    expect(prompt).toContain("Comment by bob (a writer):\n> CORRECTION");
    expect(prompt).toMatch(/Linked issue #2 by bob \(a writer\).*\n> Letters\n> ?\n> BACKGROUND/);
  }
  expect(prompts()).not.toMatch(/OUTSIDER|HIDDEN|LATER/);
  expect(savedImages(repo)).toEqual({ "image-1.png": png("shot") });
  // The comment's talk of security chose no larger recipe.
  expect(runComment(issue)).toMatch(/^Swarm run pair is complete/);
  for (const words of ["did not get 1 comment by people other", "not a PNG", "not on one of GitHub's attachment hosts"])
    expect(runComment(issue)).toContain(words);
});

test("the base and the images hold across swarm:continue, and the config is the default branch's", async () => {
  const { repo, issue, labelAndRun, rescript, calls, as } = setUp([writesTest, asks]);
  repo.push("bob", { "RELEASE.md": "1\n", ".github/swarm.yml": "broken: [" }, { branch: "Release/1.x" });
  issue.comment("olga", issue.attach(png("first")));
  issue.label("alice", "base:Release/1.x");
  await labelAndRun(issue, "alice", "swarm");

  issue.unlabel("tom", "base:Release/1.x");
  issue.comment("bob", `This one: ![](${issue.attach(png("second"))})`);
  rescript(HONEST);
  await labelAndRun(issue, "bob", "swarm:continue");

  const [pr, ...others] = repo.pulls();
  const { octokit, params } = as({ "pull-requests": "read" });
  const { data: open } = await octokit.rest.pulls.list({ ...params, state: "open" });
  expect([open[0].base.ref, pr.draft, others]).toEqual(["Release/1.x", false, []]);
  expect([repo.file("RELEASE.md", pr.head), repo.file("src/a.sh", pr.head)]).toEqual(["1\n", code("a")]);
  expect(calls().at(-1).prompt).toMatch(/> image-1\.png[\s\S]*This one: !\[\]\(image-2\.png\)/);
  expect(savedImages(repo)).toEqual({ "image-1.png": png("first"), "image-2.png": png("second") });
});

test("nothing to change is one comment, with the reason and then how to disagree", async () => {
  const notes = "It prints a already.\nSee the old test.";
  const { repo, issue, labelAndRun, runComment } = setUp([{ when: {}, result: { task_kind: "none" }, notes }]);
  await labelAndRun(issue, "alice", "swarm");
  expect([repo.pulls(), issue.comments().length]).toEqual([[], 1]);
  expect(runComment(issue).match(/It prints a already/g)).toHaveLength(1);
  expect(runComment(issue)).toMatch(
    /nothing to change.*It prints a already\. See the old test\..*If something does need/,
  );
});

test("each /swarm comment gets one answer from the workflows, and starts no agent", async () => {
  const { repo, issue, swarm, play, roles } = setUp();
  const say = (thread, text: string) => {
    thread.comment("olga", text);
    return repo.takeEvents({ all: true }).at(-1);
  };
  const help = say(issue, "/swarm help");
  await swarm(help);
  await play("swarm-answer", help);
  await play("swarm-answer", say(issue, "/swarm status"));
  const pr = repo.openPull("bob", { "b.txt": "b\n" });
  await play("swarm-gate", say(pr, "/swarm fix this"));

  const answers = (thread) => thread.comments().flatMap(({ author, body }) => (author === "olga" ? [] : body));
  expect(answers(issue)).toEqual([
    expect.stringContaining("`swarm:continue`"),
    expect.stringContaining("No label on this issue has started a run"),
  ]);
  expect(answers(pr)).toEqual([expect.stringContaining("Then set `swarm:fix`")]);
  expect(roles()).toEqual([]);
});
