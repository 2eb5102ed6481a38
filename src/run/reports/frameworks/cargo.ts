import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { type Hooks, INSIDE_RUNNER, joinId, type Sources, wholeFileFailure } from "../collector.ts";
import { parseJson } from "../json-lines.ts";
import { Messages, NameLimit } from "../limits.ts";
import type { TestResult } from "../test-result.ts";

/** Cargo's JSON messages tell which source file each test program was built from. Agents do not see them. */
export const CARGO_HOOKS: Hooks = {
  shims: {
    cargo: `
original=("$@") before=() after=() added=(--no-fail-fast --message-format=json-render-diagnostics) hide='^{"reason":'
while [ $# -gt 0 ]; do
  case "$1" in -q | --quiet) ;; +* | -*) before+=("$1") ;; *) break ;; esac
  shift
done
[ "$1" = test ] || [ "$1" = t ] || exec "$real" "\${original[@]}"
shift
for word in "$@"; do
  case "$word" in
    --no-run | --list | -h | --help | --message-format*) exec "$real" "\${original[@]}" ;;
    # Quiet output has a dot in place of each test's name. Cargo refuses a flag that is given twice.
    -q | --quiet | --no-fail-fast) ;;
    *) after+=("$word") ;;
  esac
done
export ${INSIDE_RUNNER}=1
echo "folder $PWD" > "$report.cargo"
CARGO_TERM_QUIET=false CARGO_TERM_COLOR=never "$real" "\${before[@]}" test "\${added[@]}" "\${after[@]}" 2>&1 |
  tee -a "$report.cargo" | grep -av --line-buffered "$hide"
exit "\${PIPESTATUS[0]}"`,
  },
};

const Artifact = z.object({
  executable: z.string().nullable(),
  target: z.object({ name: z.string(), src_path: z.string(), doctest: z.boolean().optional() }),
});
/** With --verbose, Cargo prints the command instead of the source file, and prints each call of rustc alike. */
const PROGRAM =
  /^ +Running (?:(?:unittests )?(\S.*) \((.+)\)|`(?!.* --crate-name )(?:.* )?(\S+\/deps\/[^\s`]+).*`)$|^ +Doc-tests (\S+)$/;
const TEST = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)/;
const DOC_TEST = /^(.+?) - (?:(.*) )?\(line (\d+)\)$/;

/** One test program's part of the output. */
interface Program {
  readonly id: string;
  /** The crate's root file. */
  readonly source: string | undefined;
  /** A test has no status while its line is unfinished, as under --nocapture. */
  readonly tests: Map<string, TestResult["status"] | undefined>;
  readonly messages: Messages;
  part: "start" | "tests" | "details" | "end";
  /** The test whose captured output is being printed. */
  printing?: string;
}

/** Reads the output of `cargo test`, after the line "folder PATH" that the shim puts first. */
export function* parseCargo(lines: Iterable<string>, sources: Sources): Generator<TestResult> {
  const names = new NameLimit();
  /** Root files, by the name of a test program or of a library. */
  const roots = new Map<string, string>();
  const errors = new Messages();
  let folder: string | undefined;
  let program: Program | undefined;
  let isInError = false;

  for (const whole of lines) {
    const line = stripVTControlCharacters(whole.slice(0, 1_000));
    folder ??= /^folder (.+)/.exec(line)?.[1];
    const [heading, path, executable, verboseExecutable, library] = PROGRAM.exec(line) ?? [];
    if (heading && program?.part !== "details") {
      if (program) yield* programResults(program, sources);
      const source = roots.get(library ?? posix.basename(executable ?? verboseExecutable ?? ""));
      const id = (source && sources.fromRoot(source)) ?? path ?? library ?? "";
      program = { id, source, tests: new Map(), messages: new Messages(), part: "start" };
    } else if (program) {
      readTestLine(program, line, names);
    } else if (line.startsWith('{"reason":"compiler-artifact"')) {
      const { executable, target } = Artifact.safeParse(parseJson(whole)).data ?? {};
      const key = executable ? posix.basename(executable) : target?.doctest && target.name.replaceAll("-", "_");
      if (key && target) roots.set(names.keep(key), names.keep(target.src_path));
    } else {
      const [, crate] = /^error: could not compile (`.+?`(?: \(.+?\))?)/.exec(line) ?? [];
      if (/^(?:error|warning)\b/.test(line)) isInError = line.startsWith("error");
      if (isInError) errors.add("", `${line}\n`);
      if (!crate) continue;
      const message = errors.take("");
      const named = /^ *--> (.+?):\d+:\d+$/m.exec(message)?.[1];
      const file = named && folder ? sources.find(inAncestors(folder, named)) : undefined;
      yield wholeFileFailure(crate.replaceAll("`", ""), message, file);
    }
  }
  if (program) yield* programResults(program, sources);
}

function readTestLine(program: Program, line: string, names: NameLimit): void {
  const { tests, part } = program;
  if (/^running \d+ tests?$/.test(line) && part !== "details") program.part = "tests";
  else if (/^test result: (?:ok|FAILED)\. \d+ passed/.test(line)) program.part = "end";
  else if (part === "tests" && /^(?:failures|successes):$/.test(line)) program.part = "details";
  else if (part === "tests") {
    const [, test, ending = ""] = TEST.exec(line) ?? [];
    const status = ending === "ok" ? "passed" : ending.startsWith("FAILED") ? "failed" : undefined;
    if (test) tests.set(names.keep(test), /^ignored(?:,|$)/.test(ending) ? "skipped" : status);
  } else if (part === "details") {
    const printing = /^---- (.+) stdout ----$/.exec(line)?.[1];
    if (printing || line === "successes:") program.printing = printing;
    else if (line === "failures:") program.printing = "failures:";
    else if (program.printing !== "failures:") program.messages.add(program.printing ?? "", `${line}\n`);
    else if (line.startsWith("    ")) tests.set(names.keep(line.trim()), "failed");
  }
}

function* programResults({ id, source, tests, messages, part }: Program, sources: Sources): Generator<TestResult> {
  // Tests end in any order. This sorts the examples of one item by line, so that each keeps its counter.
  for (const test of [...tests.keys()].sort(new Intl.Collator("en", { numeric: true }).compare)) {
    // The list of failures at the end has named every test that failed.
    const status = tests.get(test) ?? (part === "end" ? "passed" : "failed");
    const message = messages.take(test);
    const [, path, item = "(crate)"] = DOC_TEST.exec(test) ?? [];
    if (path) {
      const file = source && sources.find(inAncestors(posix.dirname(source), path));
      yield { id: joinId(file ?? path, `${item} (doc test)`), name: lastSegment(item), file, status, message };
    } else {
      // rstest makes a module of a function, with a test for each case.
      const declared = test.replace(/::case_\d+\w*$/, "");
      const name = lastSegment(declared);
      const file = source && sources.find(moduleFiles(source, declared), `fn ${name}(`);
      yield { id: joinId(id, test), name, file, status, message };
    }
  }
  if (part === "tests" || part === "details") {
    yield wholeFileFailure(id, "The test program ended before its tests did.", source && sources.fromRoot(source));
  }
}

const lastSegment = (path: string): string => path.split("::").at(-1) ?? path;

/** Cargo gives paths from the workspace's root, which is `folder` or one above it. */
function inAncestors(folder: string, path: string): string[] {
  const parts = folder.split("/");
  return parts.map((_, up) => posix.join("/", ...parts.slice(0, parts.length - up), path));
}

/** Where `a::b::test` may be declared, innermost first: a/b.rs, a/b/mod.rs, a.rs, a/mod.rs, and the root file. */
function moduleFiles(source: string, test: string): string[] {
  const modules = test.split("::").slice(0, -1);
  const stems = modules.map((_, up) => posix.join(posix.dirname(source), ...modules.slice(0, modules.length - up)));
  return [...stems.flatMap((stem) => [`${stem}.rs`, `${stem}/mod.rs`]), source];
}
