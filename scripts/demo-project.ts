// The demo's repository, its issue, and every word that its scripted agent will say.

const testOf = (name: string, checks: string) =>
  `const assert = require("node:assert");\nconst ${name} = require("../src/${name}.js");\n${checks}\n`;

export const FILES = {
  "README.md": "# Stats\n",
  "src/sum.js": "module.exports = (values) => values.reduce((total, value) => total + value, 0);\n",
  "test/sum.test.js": testOf("sum", "assert.equal(sum([1, 2]), 3);"),
  "scripts/test.js": 'for (const file of process.argv.slice(2)) require(require("node:path").resolve(file));\n',
};

export const VERIFY = { test: "node scripts/test.js test/*.test.js", test_files: "node scripts/test.js {files}" };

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

export const SCRIPT = [
  { when: { role: "planner" }, result: { tasks } },
  ...WORK.map(([title, file, content]) => ({ when: { title }, write: { [file]: content } })),
  { when: { role: "reviewer" }, result: { findings: [finding] } },
  { when: {} },
].map((entry) => ({ ...entry, usage: { tokens: 0, cost_usd: 0 } }));
