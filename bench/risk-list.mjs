// Classifies commits by their project's own records, such as tags and advisories, and prints a list for bench/risk.mjs.
// It shares no rule with Swarmgate, and no class depends on what a changed line says.
// Usage: node bench/risk-list.mjs CLONES OWNER/NAME... > list.tsv
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { findClone } from "./risk-clones.mjs";

const SINCE = "2019-01-01T00:00Z";
const ROUTINE_LINES = 60;
const ADVISORY = /\bCVE-\d{4}-\d{4,}|\bGHSA(?:-\w{4}){3}|^Merge commit from fork/i;
const UPDATE = /\b(?:bump|upgrad|updat|deps?\b|dependenc|vendor)/i;
const RELEASE = /release|version|bump|\d\.\d/i;
/** Some projects tag whichever commit came last. */
const NO_RELEASE = /\bdeps\b|dependenc| from \S+ to |\bci\b|^(?:fix|feat)\b/i;
const BREAKING = /^\w+(?:\([^)]*\))?!:|^BREAKING[ -]CHANGES?:/m;
const PREFIX = /^(\w+)(?:\([^)]*\))?:/;
const NOT_ROUTINE = /secur|vulnerab|auth|password|permission|token|xss|csrf|inject|migrat|releas|version|breaking/i;
const BUG_FIX =
  /^(?!(?:docs?|tests?|ci|chore|style|build)\b)(?!.*\b(?:typos?|lint\w*)\b).*\b(?:fix(?:e[sd])?|bug(?:fix)?)\b/i;
/** A larger commit that calls itself a fix rewrites many lines that were not at fault. */
const BUG_FIX_FILES = 5;
const CODE = /\.(?:py|[cm]?[jt]sx?|vue|go|rs|rb|php|java|kt|cs|c|h|cc|cpp)$/;
const NOT_SHIPPED = /(?:^|\/)(?:tests?|__tests__|spec|docs?|examples?|fixtures|testdata)\/|[._](?:test|spec)\./i;
const MIGRATIONS = /(?:^|\/)(?:migrations?|db\/migrate|alembic\/versions)\/.*\.(?:sql|py|rb|php|go|[jt]s)$/i;

const prefixOf = ({ subject }) => PREFIX.exec(subject)?.[1].toLowerCase();
const isShipped = (path) => !NOT_SHIPPED.test(path);
const codeOf = ({ paths }) => paths.filter((path) => CODE.test(path) && isShipped(path));

/** A commit takes the first class that fits. */
const CLASSES = {
  release: ({ tagged, subject }) => tagged && RELEASE.test(subject) && !NO_RELEASE.test(subject),
  security: (commit) => ADVISORY.test(commit.message) && !UPDATE.test(commit.subject) && codeOf(commit).length > 0,
  migration: ({ added }) => added.some((path) => MIGRATIONS.test(path) && isShipped(path) && /\d/.test(path)),
  breaking: ({ message }) => BREAKING.test(message),
  docs: (commit) => ["doc", "docs"].includes(prefixOf(commit)),
  tests: (commit) => ["test", "tests"].includes(prefixOf(commit)),
  routine: ({ tagged, message, paths }) =>
    !tagged && paths.length <= 6 && !NOT_ROUTINE.test(message) && !ADVISORY.test(message),
};

function commitsOf(git) {
  const tags = git("for-each-ref", "--format=%(objectname) %(*objectname)", "refs/tags/*[0-9].[0-9]*");
  const tagged = new Set(tags.split(/\s+/));
  const changes = ["--raw", "--no-renames", "--diff-merges=first-parent"];
  const log = (...which) =>
    git("log", `--since=${SINCE}`, "--format=%x00%H %P%x01%B%x01", ...changes, ...which, "HEAD");
  // A fix made in a private fork arrives as a merge. Other merges would count their commits twice.
  return (log("--no-merges") + log("--merges", "-E", "--grep=^Merge (commit from fork|pull request from GHSA)"))
    .split("\0")
    .slice(1)
    .map((entry) => {
      const [ids, message, stat] = entry.split("\x01");
      const [id, parent] = ids.split(" ");
      const files = [...stat.matchAll(/^:[^\t]* (\w)\t(.*)$/gm)];
      return {
        id,
        parent,
        isMerge: ids.split(" ").length > 2,
        message,
        subject: message.split("\n")[0],
        tagged: tagged.has(id),
        paths: files.map(([, , path]) => path),
        added: files.filter(([, status]) => status === "A").map(([, , path]) => path),
        lines: () => linesOf(git, id),
      };
    })
    .filter(({ parent, paths }) => parent && paths.length > 0);
}

function linesOf(git, id) {
  try {
    const counts = git("diff-tree", "-r", "--numstat", `${id}^`, id).matchAll(/^(\d+)\t(\d+)\t/gm);
    return [...counts].reduce((sum, [, plus, minus]) => sum + Number(plus) + Number(minus), 0);
  } catch {
    // A partial clone lacks the largest files.
    return Number.POSITIVE_INFINITY;
  }
}

/**
 * The commit that last wrote each line of code that a fix changes or removes. A fix that only adds lines blames nobody.
 * @param after if set, this commit and older ones are not searched.
 */
function blame(git, fix, after) {
  return codeOf(fix).flatMap((path) => {
    if (fix.added.includes(path)) return [];
    try {
      const diff = git("diff-tree", "--patch", "--unified=0", "-w", fix.parent, fix.id, "--", path);
      const ranges = [...diff.matchAll(/^@@ -(\d+)(?:,([1-9]\d*))? /gm)].map(
        ([, at, count = 1]) => `-L${at},+${count}`,
      );
      if (ranges.length === 0) return [];
      const lines = git("blame", "-w", "-l", "-s", ...ranges, fix.parent, ...(after ? [`^${after}`] : []), "--", path);
      // git marks a line with `^` if it is older than the search, or as old as the repository.
      return lines.match(/^[\da-f]{40}/gm) ?? [];
    } catch {
      console.error(`${fix.id}: git cannot blame ${path}, so that file is left out.`);
      return [];
    }
  });
}

function mostFrequent(ids) {
  const counts = new Map();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

/** Takes the last `3 × count` commits that change code, and says of the oldest `count` whether a later fix blames them. */
function bugRows(git, commits, count) {
  const recent = commits.filter((commit) => !commit.isMerge && codeOf(commit).length > 0).slice(0, 3 * count);
  const fixes = recent
    .slice(0, -1)
    .filter((commit) => BUG_FIX.test(commit.subject) && codeOf(commit).length <= BUG_FIX_FILES);
  const blamed = new Set(fixes.flatMap((fix) => blame(git, fix, recent.at(-1).parent)));
  return recent.slice(-count).map(({ id }) => [id, blamed.has(id) ? "buggy" : "clean"]);
}

/** Samples commits by a hash of their id, so that the sample is repeatable and independent of their content. */
function draw(commits, count, name) {
  const keyed = commits.map((commit) => [createHash("sha256").update(`${name} ${commit.id}`).digest("hex"), commit]);
  const drawn = [];
  for (const [, commit] of keyed.sort(([a], [b]) => (a < b ? -1 : 1))) {
    if (drawn.length < count && (name !== "routine" || commit.lines() <= ROUTINE_LINES)) drawn.push(commit);
  }
  return drawn;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    each: { type: "string", default: "12" },
    sample: { type: "string", default: "25" },
    bugs: { type: "string", default: "100" },
  },
});
const [clones, ...repos] = positionals;
const missing = repos.filter((repo) => !findClone(clones, repo));
if (repos.length === 0 || missing.length > 0 || !Object.values(values).every((value) => /^\d+$/.test(value))) {
  if (missing.length > 0) console.error(`${clones} holds no clone of ${missing.join(", ")}.`);
  console.error("Usage: node bench/risk-list.mjs [--each N] [--sample N] [--bugs N] CLONES OWNER/NAME...");
  process.exit(2);
}

console.log("repo\tcommit\tclass");
for (const repo of repos) {
  const options = { encoding: "utf8", maxBuffer: 1e9, stdio: "pipe" };
  const git = (...args) => execFileSync("git", ["--git-dir", findClone(clones, repo), ...args], options);
  const print = (id, name) => console.log(`${repo}\t${id}\t${name}`);
  const commits = commitsOf(git);
  const classes = commits.map((commit) => Object.keys(CLASSES).find((name) => CLASSES[name](commit)));
  for (const name of Object.keys(CLASSES)) {
    const members = commits.filter((_, index) => classes[index] === name);
    const drawn = draw(members, Number(values.each), name);
    for (const { id } of drawn) print(id, name);
    if (name !== "security") continue;
    for (const id of new Set(drawn.flatMap((fix) => mostFrequent(blame(git, fix)) ?? []))) print(id, "vulnerable");
  }
  for (const { id } of draw(commits, Number(values.sample), "sample")) print(id, "sample");
  for (const [id, name] of bugRows(git, commits, Number(values.bugs))) print(id, name);
}
