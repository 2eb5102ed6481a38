import { expect, test } from "vitest";
import { parse } from "yaml";
import { config, pending, success, throughBothHosts } from "../support/hosts.ts";
import { rendered } from "../support/rendered.ts";

const files = (count, folder, content = (i) => `Page ${i}\n`) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${folder}/${i % 20}/page-${i}.md`, content(i)]));

throughBothHosts("Large pull requests", (world) => {
  test("1,700 renames are judged, and the approval survives Update branch", async () => {
    const repo = world.repo(files(1700, "docs/old"));
    const pr = repo.openPull("alice", { ...files(1700, "docs/old", () => null), ...files(1700, "docs/new") });
    repo.takeEvents();
    pr.approve("bob");
    repo.push("carol", { "a.txt": "a\n" });
    repo.takeEvents();
    pr.updateBranch("bob");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("past 3,000 files the recipe is full, the comment fits, and approving still works", async () => {
    const repo = world.repo(config("gate:\n  approvals: { full: 2 }"));
    const pr = repo.openPull("alice", files(3001, "docs"));
    pr.approve("bob");
    repo.takeEvents();
    pr.comment("bob", "/swarm recheck");
    expect(await repo.gate(pr)).toMatchObject(pending("The recipe is full"));
    const { body } = pr.comments().at(-1);
    expect(body.length).toBeLessThan(65_536);
    expect(body).toMatch(/GitHub (cut|lists)/);
    expect(parse(rendered(body).block("yaml"))).toHaveProperty("score_export.candidates");
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("past 250 commits one more approval is needed", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", { "a.txt": "a\n" }, { count: 251 });
    pr.approve("bob");
    expect(await repo.gate(pr)).toMatchObject(pending("it stops at 250 commits"));
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject(success());
  });

  test("a pusher on the second page of the log, and a review on the second page of reviews, are both seen", async () => {
    const repo = world.repo();
    const pr = repo.openPull("alice", { "a.txt": "a\n" });
    pr.push("bob", { "b.txt": "b\n" }, { author: "alice", committer: "alice" });
    for (let i = 0; i < 101; i++) pr.push("alice", { "a.txt": `${i}\n` });
    for (let i = 0; i < 101; i++) pr.approve("bob");
    repo.takeEvents();
    pr.approve("carol");
    expect(await repo.gate(pr)).toMatchObject({ ...success("bob no pushed"), title: "Approved by carol" });
  });
});
