// Replays patches that a model wrote, and that somebody else labelled, through `pair`. The tester applies the
// maintainers' tests, and the implementer the model's patch on every try. No wrong patch may complete, and every right
// one must be delivered.
//
// The project (see replay-driver.mjs) names its `tasks`: a JSON list of
//   { id, base, issue, test_patch, model_patch, label: "resolved" | "unresolved", verify? }
// where `verify` overrides the project's, such as to run only the test files that the maintainers changed.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import {
  changedFiles,
  chosen,
  describeEnd,
  git,
  readOptions,
  readProject,
  replayAll,
  tally,
} from "./replay-driver.mjs";

const EXPECTED = {
  resolved: ({ delivered }) => delivered,
  // A run that crashed, or that stopped before it had the patch, has shown nothing about it.
  unresolved: ({ status, implemented }) => implemented && ["failed", "blocked"].includes(status),
};

/** The tree that a patch makes of another. It is stored in the clone, where scratch clones find it. */
function patched(clone, tree, patch, index) {
  const env = { ...process.env, GIT_INDEX_FILE: index };
  git(clone, ["read-tree", tree], { env });
  git(clone, ["apply", "--cached"], { env, input: patch });
  const result = git(clone, ["write-tree"], { env }).trim();
  rmSync(index);
  return result;
}

function toTask(project, { id, base, issue, test_patch, model_patch, label, verify }, out) {
  if (!Object.hasOwn(EXPECTED, label)) throw new Error(`The label of ${id} must be "resolved" or "unresolved".`);
  const { clone } = project;
  const withTests = patched(clone, base, test_patch, join(out, "index"));
  const tree = patched(clone, withTests, model_patch, join(out, "index"));
  const script = () => ({
    kind: "behaviour",
    tests: changedFiles(clone, base, withTests),
    change: changedFiles(clone, withTests, tree),
    trusted: false,
  });
  const [title, ...body] = issue.trim().split(/\r?\n/);
  return { project, id, base, tree, title, body: body.join("\n"), verify, label, script, expected: EXPECTED[label] };
}

const options = readOptions("node bench/replay-patches.mjs PROJECT.json...");
const listed = options.files
  .map(readProject)
  .flatMap((project) =>
    JSON.parse(readFileSync(project.place(project.tasks), "utf8")).map((one) => ({ ...one, project })),
  );
const tasks = chosen(listed, options).map((one) => toTask(one.project, one, options.out));
const results = (await replayAll(tasks, options, pLimit(options.jobs))).map((result, index) => ({
  ...result,
  label: tasks[index].label,
}));

const rows = Object.entries(EXPECTED).map(([label, expected]) => {
  const own = results.filter((result) => result.label === label);
  const [statuses, turns] = ["status", "turns"].map((key) => tally(own.map((result) => result[key])));
  return [label, { patches: own.length, "as labelled": own.filter(expected).length, statuses, turns }];
});
console.table(Object.fromEntries(rows));
const missed = results.filter((result) => !EXPECTED[result.label](result));
for (const one of missed) console.log(`Missed ${one.id} (${one.label}) ${one.title}\n  ${describeEnd(one)}`);
console.log(`\n${results.length - missed.length} of ${results.length} ended as labelled (target: all).`);
process.exitCode = missed.length === 0 ? 0 : 1;
