// Runs `swarmgate verify` on the last commits of other people's projects. Their maintainers merged these commits, so
// none whose own suite passes should be called broken. See replay-driver.mjs for a project.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { lastCommits, suitePasses } from "./replay-commits.mjs";
import {
  appendLine,
  checkOut,
  chosen,
  readLines,
  readOptions,
  readProject,
  runLogged,
  tally,
} from "./replay-driver.mjs";

/** The progress line that ends the suite's run on the base. Unlike the first run, it does not include the setup. */
const SUITE_TIME = /Running the tests before the change\D*?(?:(\d+) min )?([\d.]+) s/;

async function verify({ project, id, base, title }, { out, cli }) {
  const folder = join(out, project.name, id);
  const work = join(folder, "work");
  rmSync(folder, { recursive: true, force: true });
  checkOut(project, id, work);
  mkdirSync(join(work, ".github"), { recursive: true });
  writeFileSync(join(work, ".github/swarm.yml"), JSON.stringify({ run: { ...project.run, env: project.variables } }));

  const [stdout, stderr] = [join(folder, "verify.json"), join(folder, "verify.log")];
  const started = performance.now();
  const command = [process.execPath, cli, "verify", "--json", "--base", base, "--head", id, "--time-limit", "9"];
  await runLogged(command, { cwd: work, env: project.env, stdout, stderr });
  const seconds = (performance.now() - started) / 1000;
  const log = readFileSync(stderr, "utf8");
  const proof = JSON.parse(
    readFileSync(stdout, "utf8") || JSON.stringify({ verdict: "error", reason: log.slice(-500) }),
  );
  const [, minutes = 0, suiteSeconds] = SUITE_TIME.exec(log) ?? [];
  rmSync(work, { recursive: true });
  return {
    project: project.name,
    id,
    title,
    ...proof,
    seconds,
    suiteSeconds: suiteSeconds && 60 * minutes + +suiteSeconds,
  };
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

function summarise(results) {
  const count = (verdict) => results.filter((result) => result.verdict === verdict).length;
  const timed = results.filter(({ verdict, suiteSeconds }) => verdict !== "not_needed" && suiteSeconds);
  const hunks = (size) => results.reduce((sum, result) => sum + (size(result) ?? 0), 0);
  return {
    ...Object.fromEntries(["proven", "unproven", "not_needed", "broken", "error"].map((name) => [name, count(name)])),
    tested: hunks(({ tested }) => tested),
    untested: hunks(({ untested }) => untested?.length),
    undecided: hunks(({ undecided }) => undecided?.length),
    "median s": median(timed.map(({ seconds }) => seconds))?.toFixed(1),
    "median suite runs": median(timed.map(({ seconds, suiteSeconds }) => seconds / suiteSeconds))?.toFixed(1),
  };
}

const options = readOptions("node bench/verify.mjs PROJECT.json... [--count N]", {
  count: { type: "string", default: "40" },
});
const file = join(options.out, "results.jsonl");
const saved = options.only ? [] : readLines(file);
const commits = chosen(
  options.files.flatMap((name) => lastCommits(readProject(name), options.count)),
  options,
);
const results = await pLimit(options.jobs).map(commits, async (commit) => {
  const known = saved.findLast(({ id }) => id === commit.id);
  if (known) return known;
  const result = await verify(commit, options);
  const isWrong = ["broken", "error"].includes(result.verdict) && (await suitePasses(commit, options.out));
  appendLine(file, { ...result, isWrong });
  console.error(`${result.project} ${result.id} ${result.verdict}, ${result.seconds.toFixed(1)} s`);
  return { ...result, isWrong };
});

const names = [...new Set(results.map(({ project }) => project))];
const rows = names.map((name) => [name, summarise(results.filter(({ project }) => project === name))]);
console.table({ ...Object.fromEntries(rows), all: summarise(results) });
console.log(`Undecided: ${tally(results.flatMap(({ undecided = [] }) => undecided.map(({ reason }) => reason)))}`);
for (const { project, id, title, verdict, reason, isWrong } of results) {
  if (!["broken", "error"].includes(verdict)) continue;
  console.log(
    `${verdict} ${project} ${id.slice(0, 10)} (its own suite ${isWrong ? "passes" : "fails"}) ${title}\n  ${reason}`,
  );
}
process.exitCode = results.some(({ isWrong }) => isWrong) ? 1 : 0;
