import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { builtinFiles } from "../../src/builtin.ts";
import { parseConfig } from "../../src/config/config.ts";
import { makePlan } from "../../src/plan/plan.ts";
import { renderPlanComment } from "../../src/plan/render/comment.ts";
import { renderPlanText } from "../../src/plan/render/terminal.ts";
import { loadRoster } from "../../src/plan/roster/roster.ts";
import { rendered } from "../support/rendered.ts";

const file = (path, text = "x = 1") => ({
  path,
  status: "added",
  additions: 9,
  deletions: 0,
  hunks: [{ section: "", lines: Array.from({ length: 9 }, (_, n) => ({ kind: "added", text, number: n + 1 })) }],
});

function planFor(files, { config = "", project = {}, ...change } = {}) {
  return makePlan(
    { kind: "diff", title: "", body: "", labels: [], truncated: false, files, ...change },
    parseConfig(new Map([[".github/swarm.yml", config]])),
    loadRoster(builtinFiles(), new Map(Object.entries(project))),
  );
}
const commentOn = (files, options) => renderPlanComment(planFor(files, options));
/** What shows before anything is unfolded. */
const firstScreen = (comment) => comment.slice(0, comment.indexOf("<details>")).split("\n").filter(Boolean);

const TYPO = [file("README.md", "the")];
const RISKY = [
  file("src/auth/session.ts", "const claims = jwt.verify(token, secret);"),
  file("db/migrate/0042_sessions.sql", "ALTER TABLE sessions ADD COLUMN rotated_at timestamptz;"),
];

/** Nodes with our own words in them, and one chain of arrows. */
const OUR_DIAGRAM = /^flowchart LR\n( {2}[TIDR]\d*\("<b>[\w: ]+<\/b>(<br>[\w:, ×]+)+"\)\n)+ {2}\w+( --> \w+)*\n$/;

describe("the first screen", () => {
  it("of a docs typo is one line and one fold", () => {
    const comment = commentOn(TYPO, { title: "Fix a typo" });
    expect(comment).toMatch(/^\*\*Swarm plan: `pair`\*\*, low risk\.\n\n<details><summary>Details, personas and waves/);
    expect(comment).toMatch(/<\/details>\n\n<\/details>$/);
  });

  it("of a low-risk change stays one line with the gate and the people in it", () => {
    const plan = { ...planFor(TYPO), reviewers: [{ login: "bob", name: "Bob", reason: "owns it" }] };
    expect(firstScreen(renderPlanComment(plan, { gate: ["Needs 1 approval."] }))).toEqual([
      "**Swarm plan: `pair`**, low risk. Needs 1 approval. Suggested: `bob`.",
    ]);
  });

  it("of a risky change links each finding to its line, and shows it", () => {
    const location = { repositoryUrl: "https://github.com/acme/shop", head: "abc", base: "def" };
    const link = (path) => `[\`${path}:1\`](https://github.com/acme/shop/blob/abc/${path}#L1)`;
    const plan = { ...planFor(RISKY), reviewers: [{ login: "bob", name: "Bob", reason: "owns `src/auth`" }] };
    expect(firstScreen(renderPlanComment(plan, { location, gate: ["Needs 2 approvals."] }))).toEqual([
      "**Swarm plan: `full`**, high risk.",
      expect.stringContaining(`- Security: ${link("src/auth/session.ts")} `),
      ...["  ```diff", "  + const claims = jwt.verify(token, secret);", "  ```"],
      expect.stringContaining(`- Migration: ${link("db/migrate/0042_sessions.sql")} `),
      ...["  ```diff", "  + ALTER TABLE sessions ADD COLUMN rotated_at timestamptz;", "  ```"],
      expect.stringContaining(`- Missing tests: ${link("src/auth/session.ts")} `),
      ...["**Who could review**", "- `bob`: owns `src/auth`"],
      "**Gate:** Needs 2 approvals.",
    ]);
  });

  it("links a removed line in the base, and keeps any path inside the link", () => {
    const lines = [{ kind: "removed", text: "expect(total).toBe(3);", number: 7 }];
    const removed = { ...file("test/a (1)#?.test.ts"), status: "modified", hunks: [{ section: "", lines }] };
    const location = { repositoryUrl: "https://github.com/acme/shop", head: "abc", base: "def" };
    const { html } = rendered(renderPlanComment(planFor([removed]), { location }));
    expect(html).toContain('href="https://github.com/acme/shop/blob/def/test/a%20%281%29%23%3F.test.ts#L7"');
    expect(html).toContain("- expect(total).toBe(3);");
    const moved = { ...removed, status: "renamed", previousPath: "test/old.test.ts" };
    expect(renderPlanComment(planFor([moved]), { location })).toContain("/blob/def/test/old.test.ts#L7)");
  });

  it.each([
    `jwt.verify(token, "ghp_${"a1B2".repeat(9)}")`,
    'jwt.verify(token, { secret: "hunter2$hunter2" })',
    "run(`JWT_SECRET=hunter2hunter2 npm start`, jwt.verify)",
  ])("repeats no secret: %s", (text) => {
    const comment = commentOn([file("src/auth/session.ts", text)]);
    expect(comment).toContain("- Security: `src/auth/session.ts:1`");
    expect(comment).not.toMatch(/ghp_|hunter2/);
  });

  it("mentions an earlier security fix even at low risk, but not a revert", () => {
    const withHistory = (kind) =>
      firstScreen(
        renderPlanComment({
          ...planFor(TYPO),
          history: [{ file: "a.ts", kind, commit: "abcdef012", reason: "was hit" }],
        }),
      );
    expect(withHistory("security_fix")).toEqual([
      "**Swarm plan: `pair`**, low risk. History: `a.ts` was hit (`abcdef0`).",
    ]);
    expect(withHistory("revert")).toEqual(["**Swarm plan: `pair`**, low risk."]);
  });

  it("does not show assertions as lost if they only had a twin removed", () => {
    const lines = ["removed", "context"].map((kind) => ({ kind, text: "expect(total).toBe(3);", number: 7 }));
    const tidied = { ...file("test/a.test.ts"), status: "modified", hunks: [{ section: "", lines }] };
    expect(firstScreen(commentOn([tidied]))).toHaveLength(1);
  });

  it("keeps missing tests folded at low risk", () => {
    const comment = commentOn([file("src/sum.ts")]);
    expect(firstScreen(comment)).toEqual(["**Swarm plan: `pair`**, no signal raises its risk."]);
    expect(comment).toContain("| Missing tests | `src/sum.ts:1` ");
  });

  it("names the rule or the label that chose the recipe", () => {
    const config = "risk: { rules: { paths: README.md, recipe: team, reason: Lawyers read it } }";
    expect(firstScreen(commentOn(TYPO, { config }))[1]).toContain("Lawyers read it");
    expect(firstScreen(commentOn(TYPO, { labels: ["Swarm: Full"] }))[1]).toBe(
      "- The label `swarm:full` asks for `full`",
    );
    expect(firstScreen(commentOn(TYPO, { labels: ["security"] }))[1]).toMatch(/^- Security: the change .* label/);
  });

  it("says when a label was overruled", () => {
    expect(firstScreen(commentOn(RISKY, { labels: ["swarm:pair"] })).join()).toContain("`swarm:pair` was overruled");
  });

  it("asks for a persona once, with the labels to use, and not on a trivial change", () => {
    const vague = { kind: "issue", title: "it is broken and I do not know why", labels: ["swarm:team"] };
    const comment = commentOn([], vague);
    expect(firstScreen(comment).at(-1)).toMatch(/^Which persona.* LOW.*`persona:[\w-]+` or `persona:none`\.$/);
    expect(comment.match(/persona:none/g)).toHaveLength(1);
    expect(firstScreen(commentOn(TYPO, { config: "persona_router: { no_match: ask }" }))).toHaveLength(1);
  });

  it("confirms a persona label even on a trivial change", () => {
    expect(firstScreen(commentOn(TYPO, { labels: ["persona:designer"] }))[1]).toContain("Persona: designer.");
  });

  it("shows a broken config and a broken persona with file, line and fix", () => {
    const plan = planFor(TYPO, {
      project: { ".github/agents/dba.md": "---\naliases: *db\ndescription: Tuning\n---\nTune." },
    });
    const problems = [{ file: ".github/swarm.yml", line: 2, message: "Did you mean `gate`?" }];
    const lines = firstScreen(renderPlanComment(plan, { problems }));
    expect(lines).toContain("> - `.github/swarm.yml:2`: Did you mean `gate`?");
    expect(lines.join()).toMatch(/`\.github\/agents\/dba\.md:2`: .*Put it in quotes/);
  });
});

it("folds the team, the waves and the scores", () => {
  const plan = planFor(RISKY);
  const { html, block } = rendered(renderPlanComment(plan));
  expect(html).toContain("<td>hardener</td>\n<td>security-reviewer</td>");
  expect(block("mermaid")).toMatch(OUR_DIAGRAM);
  expect(parse(block("yaml"))).toEqual({ score_export: plan.score_export });
});

it("lets no path, title or label become markup, a ping or part of the diagram", () => {
  const piece = fc.constantFrom(
    ...'`|\\"<>[]()*_\n;/ a',
    "@team",
    "#1",
    "-->",
    "```",
    "<img>",
    "</details>",
    "%%{init}",
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));
  const allowed = ["blockquote", "br", "code", "details", "li", "ol", "p", "pre", "strong", "summary", "ul"];
  fc.assert(
    fc.property(text, text, (name, words) => {
      const files = [file(`src/auth/${name}.ts`, `jwt.verify(${words})`), file(`test/${name}.test.ts`)];
      const said = { title: words, body: `It must run on Linux ${words}`, labels: [`persona:${words}`] };
      const { tags, outsideCode, block } = rendered(commentOn(files, said));
      expect([...allowed, "table", "tbody", "td", "th", "thead", "tr"]).toEqual(expect.arrayContaining(tags));
      expect(outsideCode).not.toMatch(/[@#]/);
      expect(block("mermaid")).toMatch(OUR_DIAGRAM);
    }),
    { seed: 6, numRuns: 60 },
  );
});

it.each([
  ["agents/rooms.md", "full"],
  ["agents/rooms.py", "pair"],
])("with a Legion catalog two folders down, a change to %s is %s", (path, recipe) => {
  expect(planFor([file(path)], { config: "personas: skills/registry/CATALOG.md" }).recipe).toBe(recipe);
});

it("offers a persona for an unclear pull request, and asks nothing", () => {
  const comment = commentOn([file("src/a.ts")], { title: "wip" });
  expect(comment).toMatch(/^No specialist persona fits: confidence is LOW.*`persona:none`\.$/m);
  expect(comment).not.toContain("Best fit");
});

it("is the same for the same change, whatever the order of its labels", () => {
  const labels = ["api", "swarm:pair", "persona:designer"];
  expect(commentOn(RISKY, { labels })).toBe(commentOn(RISKY, { labels: labels.toReversed() }));
});

it.each([
  "@team",
  "#1 GH-2 a/b#3",
  "a|b\\|c",
  "` @team `` @team",
  "</details><img src=x><!--",
  'x")-->Z("',
  "[a](https://x.io) www.x.io :tada:",
  "\n::error::x\n```\n##[error]\u001b[2J\u202e",
])("shows %j as text wherever it turns up", (name) => {
  const plan = planFor(
    [`src/auth/${name}.ts`, `.github/agents/${name}.md`, `${name}/a.md`].map((path) => file(path)),
    {
      title: `${name} must run on ${name}`,
      labels: [`persona:${name}`, name],
      config: JSON.stringify({
        labels: { team: name },
        risk: { rules: { paths: "src", recipe: "team", reason: name } },
      }),
      project: { [`.github/agents/${name}.md`]: `---\n${name}: [\n---` },
    },
  );
  const comment = renderPlanComment(plan, { problems: [{ file: name, message: name }] });
  const { tags, outsideCode, block, html } = rendered(comment);
  const ours = "blockquote br code details li ol p pre strong summary table tbody td th thead tr ul".split(" ");
  expect(ours).toEqual(expect.arrayContaining(tags));
  expect(html.match(/<\/details>/g)).toHaveLength(5);
  expect(outsideCode).not.toMatch(/[@#]|GH-2|x\.io|:tada:/);
  expect(block("mermaid")).toMatch(OUR_DIAGRAM);
  for (const text of [comment, renderPlanText(plan)]) expect(text).not.toMatch(/^\s*::|(?!\n)[\p{Cc}\p{Cf}]/mu);
});

describe("the size limit", () => {
  const PATHS = ["src/a.ts", "test/a.test.ts", "src/components/A.tsx", "docs/a.md", "src/auth/routes/a.ts", "index.ts"];
  const manyFiles = (folder) => Array.from({ length: 3000 }, (_, n) => file(`${folder}${n}/${PATHS[n % 6]}`));

  it("holds for 3,000 files, with every section whole and a note on what was left out", () => {
    const plan = planFor(manyFiles("packages/p"), { truncated: true });
    const comment = renderPlanComment(plan);
    const { block } = rendered(comment);
    expect(comment.length).toBeLessThanOrEqual(65_000);
    expect(firstScreen(comment)[1]).toContain("GitHub cut the file list short");
    expect(comment).toMatch(/The names of [\d,]+ files are left out/);
    expect(block("mermaid")).toMatch(OUR_DIAGRAM);
    expect(parse(block("yaml"))).toEqual({ score_export: plan.score_export });
  });

  it("holds when every name and message is as long as it can get", () => {
    const long = "a|".repeat(2000);
    const problems = Array(100).fill({ file: long, message: "|".repeat(5000) });
    const plan = planFor(manyFiles("`|".repeat(100)));
    const roles = Array(500).fill({ ...plan.roles[0], persona: long });
    const comment = renderPlanComment({ ...plan, roles, rosterProblems: problems }, { problems });
    expect(comment.length).toBeLessThanOrEqual(65_000);
    expect(comment).toMatch(/^\*\*Swarm plan.*and 95 more problems.*Some sections were left out/s);
    expect(comment.split("<details>").length).toBe(comment.split("</details>").length);
  });
});
