// How often the diff alone gets the recipe that a commit's class calls for, and how well the score ranks bugs.
// docs/risk.md describes the list.
// Usage: npm run bench:risk -- LIST CLONES [--misses]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { defaultConfig } from "../src/config/config.ts";
import { readPastCommits } from "../src/git/past-commits.ts";
import { readChange } from "../src/git/read-change.ts";
import { historyFindings } from "../src/plan/review/history.ts";
import { filesWithPast, oldPath } from "../src/plan/review/past-commits.ts";
import { assessRisk } from "../src/plan/risk/assess.ts";
import { InputError } from "../src/text/input-error.ts";
import { findClone } from "./risk-clones.mjs";

const LOW_RISK_CLASSES = ["docs", "tests", "routine"];
const TARGETS = [
  { classes: ["security"], recipes: ["full"], least: 80 },
  { classes: ["security"], recipes: ["full"], orHistory: true, least: 85 },
  { classes: ["vulnerable"], recipes: ["team", "full"], least: 75 },
  { classes: ["migration"], recipes: ["full"], least: 98 },
  { classes: ["release"], recipes: ["full"], least: 90 },
  { classes: ["breaking"], recipes: ["team", "full"], least: 50 },
  { classes: LOW_RISK_CLASSES, recipes: ["pair"], least: 85 },
  { classes: LOW_RISK_CLASSES, recipes: ["full"], most: 5 },
  { classes: ["routine"], recipes: ["full"], most: 5 },
  { classes: ["sample"], recipes: ["full"], most: 20 },
  // What the second row costs. It has no target.
  { classes: ["sample"], recipes: ["full"], orHistory: true },
];
const BUG_CLASSES = ["buggy", "clean"];
const CLASSES = [...new Set(TARGETS.flatMap(({ classes }) => classes)), ...BUG_CLASSES];
/** A project with fewer buggy or clean commits than this gets no AUC, which would be mostly chance. */
const MIN_FOR_AUC = 5;

/** An advisory id in any spelling, with the URL around it. It is masked, because it would give away a security fix. */
const ADVISORY =
  /(?:https?:\/\/\S{0,200}?)?(?:(?:CVE|RUSTSEC|PYSEC)[-_ ]?\d{4}[-_ ]?\d{4,}|GHSA(?:[-_][a-z\d]{4}){3})/gi;

function stop(message) {
  console.error(message);
  process.exit(2);
}

function readList(path) {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.flatMap((line, index) => {
    const [repo, commit, name] = line.trim().split(/\s+/);
    if (repo === "" || repo === "repo" || repo.startsWith("#")) return [];
    if (!/^[\w.-]+\/[\w.-]+$/.test(repo) || !/^[\da-f]{7,64}$/.test(commit) || !CLASSES.includes(name)) {
      stop(`${path}:${index + 1}: Give OWNER/NAME, a commit id and one of ${CLASSES.join(", ")}.`);
    }
    return { repo, commit, class: name };
  });
}

async function assessRow(row, clones) {
  const root = findClone(clones, row.repo);
  if (!root) return { ...row, unread: "no clone" };
  try {
    const { files } = await readChange({ root, bare: true }, { from: `${row.commit}^`, to: row.commit, name: "it" });
    const masked = JSON.parse(JSON.stringify(files), (_, it) =>
      typeof it === "string" ? it.replace(ADVISORY, "0") : it,
    );
    const change = { kind: "diff", title: "", body: "", labels: [], files: masked, truncated: false };
    const added = files.reduce((sum, { additions }) => sum + additions, 0);
    const assessment = assessRisk(change, defaultConfig());
    // History is slow to read, so it is read only where it can change a result.
    const needsHistory =
      assessment.recipe !== "full" && TARGETS.some((it) => it.orHistory && it.classes.includes(row.class));
    const hasHistory = needsHistory && (await isFlaggedByHistory(root, row.commit, change, assessment.risk));
    return { ...row, ...assessment, added, hasHistory };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      ...row,
      unread: `${row.commit}: ${error.message.startsWith("git says") ? "git lacks it, its parent or a file" : error.message}`,
    };
  }
}

/** Only the commits before this one are read. */
async function isFlaggedByHistory(root, commit, change, risk) {
  const files = filesWithPast(change, defaultConfig(), risk);
  if (files.length === 0) return false;
  try {
    const past = await readPastCommits({ root, bare: true }, `${commit}^`, files.map(oldPath));
    return historyFindings(files, past).length > 0;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    // Leaving the commit out would take a miss out of the row for the diff alone.
    console.error(`${commit} counts as not flagged: ${error.message}`);
    return false;
  }
}

function measure({ classes, recipes, orHistory, least, most = 100 }, assessed) {
  const rows = assessed.filter((row) => classes.includes(row.class));
  const isHit = ({ recipe, hasHistory }) => recipes.includes(recipe) || (orHistory && hasHistory);
  const hits = rows.filter(isHit).length;
  const percent = (100 * hits) / rows.length;
  const met = least === undefined ? percent <= most : percent >= least;
  const cells = [
    classes.join(" + "),
    [...recipes, ...(orHistory ? ["flagged by history"] : [])].join(" or "),
    rows.length > 0 ? `${hits}/${rows.length} (${percent.toFixed(1)}%)` : "no commits",
    least ? `at least ${least}%` : most < 100 ? `at most ${most}%` : "none",
    met ? "met" : rows.length > 0 ? "MISSED" : "not measured",
  ];
  const misses = least === undefined || orHistory ? [] : rows.filter((row) => !isHit(row));
  return { met, cells, misses };
}

/** The chance that a buggy commit has a higher value than a clean one. A tie counts half, so 0.5 is a coin's toss. */
function auc(buggy, clean, value) {
  return mean(buggy.flatMap((one) => clean.map((other) => (1 + Math.sign(value(one) - value(other))) / 2)));
}

function mean(numbers) {
  return numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
}

function describeBugRanking(assessed) {
  const projects = [...new Set(assessed.map(({ repo }) => repo))]
    .map((repo) => BUG_CLASSES.map((name) => assessed.filter((row) => row.repo === repo && row.class === name)))
    .filter((classes) => classes.every((rows) => rows.length >= MIN_FOR_AUC));
  if (projects.length === 0) return `No AUC: no project has ${MIN_FOR_AUC} buggy and ${MIN_FOR_AUC} clean commits.`;
  const meanAuc = (value) => mean(projects.map(([buggy, clean]) => auc(buggy, clean, value))).toFixed(2);
  const counts = `${projects.flatMap(([buggy]) => buggy).length} buggy of ${projects.flat(2).length} commits`;
  return (
    `Mean AUC for ordinary bugs (${projects.length} projects, ${counts}): ` +
    `score ${meanAuc(({ risk }) => risk.score)}, lines added ${meanAuc(({ added }) => added)}.`
  );
}

const { values, positionals } = parseArgs({ allowPositionals: true, options: { misses: { type: "boolean" } } });
if (positionals.length !== 2) stop("Usage: npm run bench:risk -- LIST CLONES [--misses]");
const [list, clones] = positionals;
let rows;
try {
  rows = readList(list);
} catch (error) {
  stop(`${list} cannot be read (${error.code}).`);
}

const results = [];
for (const row of rows) results.push(await assessRow(row, clones));
const assessed = results.filter(({ unread }) => !unread);
const measures = TARGETS.map((target) => measure(target, assessed));

console.log(`Judged ${assessed.length} of ${rows.length} commits from their diffs alone.\n`);
console.log("| Class | Sent to | Result | Target | |\n|---|---|---|---|---|");
for (const { cells } of measures) console.log(`| ${cells.join(" | ")} |`);
console.log(`\n${describeBugRanking(assessed)}`);
for (const row of values.misses ? measures.flatMap(({ misses }) => misses) : []) {
  console.log(`${row.class}\t${row.repo}\t${row.commit}\t${row.recipe}\t${row.reasons[0]}`);
}
const unread = results.filter((row) => row.unread).map((row) => `${row.repo}: ${row.unread}`);
if (unread.length > 0) console.log(`\nLeft out, because they could not be read (${unread.length}):`);
for (const line of new Set(unread)) console.log(`  ${line} (${unread.filter((it) => it === line).length})`);
process.exitCode = unread.length === 0 && measures.every(({ met }) => met) ? 0 : 1;
