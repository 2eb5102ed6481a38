// The demo's repository, its issue, and every word that its scripted agent will say.

const testOf = (name: string, checks: string) =>
  `const assert = require("node:assert");\nconst { test } = require("node:test");\n
test("gives the ${name}", () => {\n  const ${name} = require("../src/${name}.js");\n  ${checks}\n});\n`;

export const FILES = {
  "README.md": "# Stats\n",
  ".github/pull_request_template.md":
    "## Why\n\n## What changed\n\n## How was it tested?\n\n## Checklist\n\n- [ ] I have tried it myself\n",
  "src/sum.js": "module.exports = (values) => values.reduce((total, value) => total + value, 0);\n",
  "test/sum.test.js": testOf("sum", "assert.equal(sum([1, 2]), 3);"),
};

export const VERIFY = { test: "node --test test/*.test.js", test_files: "node --test {files}" };

export const ISSUE = {
  title: "Add mean and median",
  body: "We can only sum a list of numbers. Implement the mean and the median too, with tests.",
};

const WORK = [
  ["Test the mean", "test/mean.test.js", testOf("mean", "assert.equal(mean([1, 2, 6]), 3);")],
  ["Test the median", "test/median.test.js", testOf("median", "assert.equal(median([9, 1, 2, 4]), 3);")],
  [
    "Write the mean",
    "src/mean.js",
    'const sum = require("./sum.js");\nmodule.exports = (values) => sum(values) / values.length;\n',
  ],
  [
    "Write the median",
    "src/median.js",
    `module.exports = (values) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};
`,
  ],
];

const tasks = WORK.map(([title, file]) => ({
  id: title,
  title,
  kind: file.startsWith("test/") ? "test" : "logic",
  files: [file],
  depends_on: file.startsWith("test/") ? [] : [title.replace("Write", "Test")],
  acceptance: [file.startsWith("test/") ? "It fails for now" : "Its test passes"],
}));
const finding = { file: "src/mean.js", line: 2, blocking: false, message: "An empty list gives NaN." };
const description = {
  problem: "The library could only sum a list, so callers worked out the mean and the median themselves.",
  change: "Adds `mean`, built on `sum`, and `median`, which sorts a copy so that the caller's list keeps its order.",
  unverified: "No test covers a list of odd length.",
  look_first: [{ file: "src/median.js", line: 3, why: "One expression serves lists of odd and of even length." }],
};

export const SCRIPT = [
  { when: { role: "planner" }, result: { task_kind: "behaviour", tasks } },
  ...WORK.map(([title, file, content]) => ({ when: { title }, write: { [file]: content } })),
  { when: { role: "reviewer" }, result: { findings: [finding], description } },
  { when: {} },
].map((entry) => ({ ...entry, usage: { tokens: 0, cost_usd: 0 } }));
