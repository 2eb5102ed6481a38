import { expect, test } from "vitest";
import { rendered } from "../support/rendered.ts";
import { code, HONEST, startLoop, textOf, writesTest } from "./loop.ts";

const { setUp } = await startLoop();

test("a pull request opens with the checker's account, as text, in the repository's template", async () => {
  const description = {
    problem: "Nothing printed a. Ask @carol <img src=x>",
    change: "A script does:\n- with echo\n- [x] and a newline",
    unverified: "Not tried on Windows.",
    look_first: [{ file: "src/a.sh", line: 1, why: "It is all there." }],
  };
  const template = "## Why\r\n<!-- Tell us -->\r\n## Changes\r\n## Testing\r\n## Checklist\r\n- [x] I read it\r\n";
  const { repo, issue, labelAndRun } = setUp([...HONEST, { when: { role: "reviewer" }, result: { description } }], {
    files: { "docs/PULL_REQUEST_TEMPLATE.md": template },
  });
  await labelAndRun(issue, "alice", "swarm");
  const { body } = repo.pulls()[0].view();
  expect(textOf(body)).toMatch(
    /^Why Nothing printed a.*Changes A script does.*Closes #1.*Testing Kind of task: behaviour.*Not tried on Windows.*Where to look first src\/a.sh:1: It is all there.*Checklist I read it/,
  );
  const { html, outsideCode, tags, block } = rendered(body);
  expect([html.match(/type="checkbox"/g).length, html.includes("checked=")]).toEqual([1, false]);
  expect([outsideCode.includes("@carol"), tags.includes("img")]).toEqual([false, false]);
  expect(block("yaml")).toContain("task_type_detected");
  expect(block("yaml")).not.toMatch(/total_score: 0$/m);
});

test("with a program that only leaves notes, they open the pull request, once", async () => {
  const writesCode = { when: { wave: "I" }, write: { "src/a.sh": code("a") }, notes: "The script was missing." };
  const { repo, issue, labelAndRun } = setUp([writesTest, writesCode]);
  await labelAndRun(issue, "alice", "swarm");
  const text = textOf(repo.pulls()[0].view().body);
  expect(text).toMatch(/^What changed The script was missing\. Closes #1.*Where to look first src\/a.sh/);
  expect(text.split("was missing")).toHaveLength(2);
});
