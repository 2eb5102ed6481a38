// The `command` runner of both replay benchmarks. It plays every role from a script of files, and learns of the run
// only through its prompts.
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { splitRust } from "./replay-split.mjs";

/**
 * `tests` is the tester's and `change` the implementer's. Each maps a path to `{ mode, base64 }`, or to null for a
 * removal. `rustTests` maps a path to its test module. With `trusted`, the change is known to be right, so the tester
 * goes along with it. Without, the tester stands by its tests whatever it is told.
 */
const { kind, tests, rustTests = {}, change, trusted, log } = JSON.parse(readFileSync(process.argv[2], "utf8"));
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

/** The files that this prompt, or an earlier one, left out as scratch. */
function keptFiles(files, earlier) {
  const isCalledScratch = (path) =>
    [...earlier, prompt].some((one) => mentions(one, path, " looks like a scratch file"));
  return Object.keys(files).filter(isCalledScratch);
}

function stoppedTests(text) {
  return (text.match(/no longer run:\s*\n(- .*\n?)+/g) ?? []).flatMap((list) => list.match(/(?<=^- ).*/gm));
}

function tester(earlier) {
  write(Object.entries(tests));
  for (const [path, module] of Object.entries(rustTests))
    writeFileSync(path, splitRust(readFileSync(path, "utf8")).code + module);
  const result = { task_kind: kind, failing_tests: [], obsolete_tests: [], keep_files: keptFiles(tests, earlier) };
  if (!trusted) return { result };

  const prompts = [...earlier, prompt];
  const complaints = prompts.map((one) => one.split(/^#+ The complaint.*$/m)[1]?.split(/^#+ /m)[0] ?? "").join("\n");
  write(Object.entries(change).filter(([path]) => mentions(complaints, path)));

  // The first prompt may hold the same words, in its instructions or in the commit message.
  const first = new Set(prompts[0].split("\n"));
  const laterLines = prompts.flatMap((one) => one.split("\n")).filter((line) => !first.has(line));
  if (kind === "behaviour" && laterLines.some((line) => line.includes("already pass"))) result.task_kind = "refactor";

  return { result: { ...result, obsolete_tests: [...new Set(prompts.flatMap(stoppedTests))] } };
}

function implementer(earlier) {
  const refused = Object.keys(change).filter((path) => REFUSALS.some((words) => mentions(prompt, path, ` ${words}`)));
  write(Object.entries(change).filter(([path]) => !refused.includes(path)));
  // Only the tester can confirm that a test is obsolete, and it hears of one through a complaint.
  const stopped = stoppedTests(prompt);
  return {
    result: { faulty_test: [...refused, ...stopped].join(", "), keep_files: keptFiles(change, earlier) },
    notes: stopped.length > 0 ? ["These tests no longer run:", ...stopped].join("\n- ") : "",
  };
}

/** An agent remembers its own earlier prompts, from the log. */
function play(part) {
  const turns = readFileSync(log, "utf8").split("\n").filter(Boolean).map(JSON.parse);
  const said = part(turns.filter((turn) => turn.part === part.name).map((turn) => turn.prompt));
  appendFileSync(log, `${JSON.stringify({ part: part.name, ...said, prompt })}\n`);
  return said;
}

function answer() {
  if (wave === "T" || role === "tester") return play(tester);
  if (wave === "I" || role === "implementer" || role === "fixer") return play(implementer);
  return { result: { findings: [] } };
}

// One token a turn makes the run's own usage a count of turns, those of read-only roles too, which cannot write a log.
const usage = { tokens: 1, cost_usd: 0 };
console.log(JSON.stringify({ status: "success", files_changed: [], notes: "", ...answer(), usage }));
