import { describe, expect, it } from "vitest";
import { fillTemplate } from "../../src/label-flow/render/fill-template.ts";
import { commitMessage } from "../../src/run/rules/commit-message.ts";
import { rendered } from "../support/rendered.ts";

describe("a template", () => {
  const PARTS = { problem: ["P"], change: ["C"], issue: ["I"], proof: ["T"], gaps: [], lookFirst: ["L"] };
  const filled = (template: string) => fillTemplate(template, PARTS).join("|");
  const PLAIN = "**What was wrong**|P|**What changed**|C|I|**Proof**|T|**Where to look first**|L";

  it.each([
    ["that is missing", "", PLAIN],
    ["that is a checklist", "- [x] I ran it\n1. [X] I read it", `${PLAIN}|- [ ] I ran it\n1. [ ] I read it`],
    [
      "with a heading for each part",
      "## Summary\n<!-- Be brief -->\nPlease describe it.\n## Why?\n## Related issues\nFixes #(number)\n## Test plan\n- [ ] On a phone\n## For the reviewer",
      "## Summary|C|## Why?|P|## Related issues|I|## Test plan|T|- [ ] On a phone|## For the reviewer|L",
    ],
    ["with one heading", "Description\n---\n", `Description\n---|${PLAIN}`],
    ["that asks for the issue first", "# Ticket\n# Overview", `# Ticket|I|# Overview|${PLAIN.replace("|I|", "|")}`],
    [
      "of bold questions",
      "* **What is the current behavior?** (or link an issue)\n\n**How did you test it?**:",
      "* **What is the current behavior?** (or link an issue)|P|**What changed**|C|I|**How did you test it?**:|T|**Where to look first**|L",
    ],
    [
      "with questions for a person",
      "## Type of change\n- [ ] Fix\n## Release notes\n<!-- BEGIN -->",
      `${PLAIN}|## Type of change|- [ ] Fix|## Release notes|<!-- BEGIN -->`,
    ],
    ["whose headings are in a comment", "<!--\n## Summary\n-->", `${PLAIN}|<!--\n## Summary\n-->`],
    ["with an example number", "- [ ] Says closes #12", `${PLAIN}|- [ ] Says closes \`#12\``],
  ])("%s is filled in", (_, template, body) => expect(filled(template)).toBe(body));

  it("is the same with CRLF and a byte order mark", () => {
    const template = "## Summary\n\n## Checklist\n- [ ] Docs\n";
    expect(filled(`\uFEFF${template.replaceAll("\n", "\r\n")}`)).toBe(filled(template));
  });

  it.each(["<!-- open", "```\nopen"])("hides nothing that follows an unclosed %j", (template) => {
    expect(rendered([...fillTemplate(template, PARTS), "**After**"].join("\n\n")).html).toContain("<strong>After");
  });
});

describe("a commit message", () => {
  const run = { id: "r1", author: { name: "Alice", email: "alice@example.com" }, conventionalCommits: true };
  const message = (explanation: string, signOff = false) =>
    commitMessage({ title: "Round totals", type: "fix", role: "implementer", explanation }, run, signOff);

  it("has the agent's words as a wrapped body, and a sign-off if that is set", () => {
    expect(message(`${"word ".repeat(20)}\n\nAgain.`, true).split("\n\n")).toEqual([
      "fix: round totals",
      `${"word ".repeat(14).trim()}\n${"word ".repeat(6).trim()}`,
      "Again.",
      "Written by the implementer of Swarmgate run r1.",
      "Signed-off-by: Alice <alice@example.com>",
    ]);
  });

  it("closes, pings, skips, releases and credits nothing", () => {
    const body = message(
      "Fixes #9 for @bob [skip ci]\n\nCo-authored-by: Bob\n\nBREAKING CHANGE: all\n\nskip-checks: true",
    );
    expect(body).not.toMatch(/#9|@bob|\[skip|-by:|CHANGE:|checks:/);
  });
});
