// The `command` runner of both replay benchmarks. It plays every role from a script of files, and learns of the run
// only through its prompts. It shares no code with Swarmgate, so the two can disagree about what a test is.
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/**
 * `tests` and `change` map a path to `{ mode, base64 }`, or to null for a removal. With `trusted`, the change is known
 * to be right, so the tester goes along with it. Without, the tester stands by its tests whatever it is told.
 */
const { kind, tests, change, trusted, log } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const { role, wave } = JSON.parse(process.env.SWARM_TASK);
const prompt = readFileSync(0, "utf8");

const REFUSALS = ["is a test, and tests are frozen", "decides how the project is verified", "has tests in it"];

function write(files) {
  // Removals come first, since a file may take the place of a folder.
  for (const [path] of files) rmSync(path, { force: true, recursive: true });
  for (const [path, file] of files.filter(([, file]) => file !== null)) {
    const content = Buffer.from(file.base64, "base64");
    mkdirSync(dirname(path), { recursive: true });
    if (file.mode === "120000") symlinkSync(content, path);
    else writeFileSync(path, content, { mode: file.mode === "100755" ? 0o755 : 0o644 });
  }
}

/** Whole paths only: "docs/package.json" does not mention "package.json". */
function mentions(text, path, followedBy = "") {
  const escaped = path.replace(/[^\w/]/g, "\\$&");
  return new RegExp(`(?<![\\w./-])${escaped}(?![\\w/-]|\\.\\w)\`?${followedBy}`).test(text);
}

function tester(earlier) {
  if (!trusted) {
    write(Object.entries(tests));
    return { task_kind: kind, failing_tests: [], obsolete_tests: [] };
  }
  const complaint = prompt.split(/^#+ The complaint.*$/m)[1]?.split(/^#+ /m)[0] ?? "";
  const handed = Object.entries(change).filter(([path]) => mentions(complaint, path));
  // A file that was handed over stays as it is, even where `tests` holds only the test part of it.
  const done = new Set(earlier.flatMap((turn) => turn.handed));
  write(Object.entries({ ...tests, ...Object.fromEntries(Object.entries(change).filter(([path]) => done.has(path))) }));
  write(handed);

  // The first prompt may hold the same words, in its instructions or in the commit message.
  const first = new Set((earlier[0]?.prompt ?? prompt).split("\n"));
  const toldTheyPass = prompt.split("\n").some((line) => !first.has(line) && line.includes("already pass"));
  const before = earlier.at(-1)?.result ?? { task_kind: kind, obsolete_tests: [] };
  const stopped = [...prompt.matchAll(/no longer run:\s*\n((?:- .*\n?)+)/g)].flatMap(([, list]) =>
    list.match(/(?<=^- ).*/gm),
  );
  turn.handed = handed.map(([path]) => path);
  return {
    task_kind: before.task_kind === "behaviour" && toldTheyPass ? "refactor" : before.task_kind,
    failing_tests: [],
    obsolete_tests: [...new Set([...before.obsolete_tests, ...stopped])],
  };
}

function implementer(earlier) {
  const paths = Object.keys(change);
  const refused = paths.filter((path) => REFUSALS.some((words) => mentions(prompt, path, ` ${words}`)));
  const scratch = paths.filter((path) => mentions(prompt, path, " looks like a scratch file"));
  write(Object.entries(change).filter(([path]) => !refused.includes(path)));
  return {
    faulty_test: refused.join(", "),
    keep_files: [...new Set([...(earlier.at(-1)?.result.keep_files ?? []), ...scratch])],
  };
}

const part = wave === "T" ? tester : wave === "I" || ["implementer", "fixer"].includes(role) ? implementer : undefined;
const turn = { part: part?.name, prompt, handed: [], result: { findings: [] } };
if (part) {
  const turns = readFileSync(log, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  turn.result = part(turns.filter((earlier) => earlier.part === turn.part));
  appendFileSync(log, `${JSON.stringify(turn)}\n`);
}
// One token a turn makes the run's own usage a count of turns, those of read-only roles too, which cannot write a log.
const usage = { tokens: 1, cost_usd: 0 };
console.log(JSON.stringify({ status: "success", result: turn.result, files_changed: [], notes: "", usage }));
