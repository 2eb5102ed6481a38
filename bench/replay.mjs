// Replays the last commits of other people's projects through `pair`: a scripted tester applies a commit's tests, and
// a scripted implementer the rest. It measures whether Swarmgate lets real, good work through, and nothing of a model.
// A commit is delivered if the run completes and its branch has the commit's tree. See replay-driver.mjs for a project.
import pLimit from "p-limit";
import { lastCommits, suitePasses } from "./replay-commits.mjs";
import { changedFiles, chosen, describeEnd, readOptions, readProject, replayAll, tally } from "./replay-driver.mjs";
import { splitCommit } from "./replay-split.mjs";

const TARGET = 0.95;

function scriptFor(clone, base, commit) {
  const change = changedFiles(clone, base, commit);
  return { ...splitCommit(changedFiles(clone, commit, base), change), change, trusted: true };
}

function replayTasks(project, count) {
  return lastCommits(project, count).map((commit) => ({
    ...commit,
    script: () => scriptFor(project.clone, commit.base, commit.id),
    expected: ({ delivered }) => delivered,
  }));
}

function summarise(results) {
  const counted = results.filter(({ passes }) => passes);
  const delivered = counted.filter((result) => result.delivered);
  const mean = (key) => +(delivered.reduce((sum, result) => sum + result[key], 0) / delivered.length).toFixed(1);
  return {
    commits: results.length,
    "suite passes": counted.length,
    delivered: delivered.length,
    "%": +((100 * delivered.length) / counted.length).toFixed(1),
    "mean turns": mean("turns"),
    "mean seconds": mean("seconds"),
  };
}

function report(results) {
  const rows = [...new Set(results.map(({ project }) => project))].map((name) => [
    name,
    summarise(results.filter(({ project }) => project === name)),
  ]);
  console.table({ ...Object.fromEntries(rows), all: summarise(results) });
  const counted = results.filter(({ passes }) => passes);
  const delivered = counted.filter((result) => result.delivered);
  console.log(`Kinds first declared: ${tally(counted.map((result) => result.first_kind))}
Kinds last declared:  ${tally(counted.map((result) => result.declared_kind))}
Kinds delivered:      ${tally(delivered.map((result) => result.task_kind))}
Turns to deliver:     ${tally(delivered.map((result) => result.turns))}`);
  for (const [heading, listed] of [
    ["Missed", counted.filter((result) => !result.delivered)],
    ["Not counted, since the commit's own suite fails", results.filter(({ passes }) => !passes)],
  ]) {
    if (listed.length > 0) console.log(`\n${heading}:`);
    for (const one of listed)
      console.log(`${one.project} ${one.id.slice(0, 10)} (${one.declared_kind}) ${one.title}\n  ${describeEnd(one)}`);
  }
  console.log(`\nDelivered ${delivered.length} of ${counted.length} (target: at least ${100 * TARGET}%).`);
  return delivered.length / counted.length >= TARGET;
}

const options = readOptions("node bench/replay.mjs PROJECT.json... [--count N] [--suites-only]", {
  count: { type: "string", default: "40" },
  "suites-only": { type: "boolean" },
});
const limit = pLimit(options.jobs);
const commits = options.files.flatMap((file) => replayTasks(readProject(file), options.count));
const tasks = chosen(commits, options);
const passes = await Promise.all(tasks.map((task) => limit(() => suitePasses(task, options.out))));
if (options["suites-only"]) {
  console.log(tally(tasks.map(({ project }, index) => `${project.name} ${passes[index] ? "passes" : "fails"}`)));
} else {
  const results = await replayAll(tasks, options, limit);
  process.exitCode = report(results.map((result, index) => ({ ...result, passes: passes[index] }))) ? 0 : 1;
}
