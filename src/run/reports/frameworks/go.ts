import { posix } from "node:path";
import * as z from "zod";
import { type Hooks, INSIDE_RUNNER, joinId, type Sources, wholeFileFailure } from "../collector.ts";
import { parseJson } from "../json-lines.ts";
import { Messages, NameLimit } from "../limits.ts";
import type { TestResult } from "../test-result.ts";

/** Turns `go test -json` back into what `go test` prints: without -v, only the output of tests that fail. */
const TO_TEXT = String.raw`
function field(name) {
  if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
}
function show(text,    parts, count, at, part) {
  gsub(/\\\\/, "\001", text)
  gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text); gsub(/\\r/, "", text); gsub(/\\"/, "\"", text)
  gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); gsub(/\\u0026/, "\\&", text); gsub(/\\u001b/, "\033", text)
  count = split(text, parts, "\001")
  for (at = 1; at <= count; at++) printf "%s%s", parts[at], (at < count ? "\\" : "")
  fflush()
}
!/^[{]"/ { print; next }
{
  action = field("Action"); test = field("Test"); key = field("Package") " " test; text = field("Output")
  if (verbose || test == "" || test ~ /^Benchmark/) {
    if (text ~ /^FAIL\\t/) for (other in held) if (index(other, key) == 1) { show(held[other]); delete held[other] }
    if (verbose || text != "PASS\\n") show(text)
  } else if (action == "output") {
    if (text !~ /^=== / && length(held[key]) < 100000) held[key] = held[key] text
  } else if (action == "fail" || action == "pass" || action == "skip") {
    if (action == "fail") show(held[key])
    delete held[key]
  }
}
END { for (key in held) show(held[key]) }
`;

/** A shim, because GOFLAGS=-json would also change `go vet`, `go list`, and the commands that tests start. */
export const GO_HOOKS: Hooks = {
  files: { "go.awk": TO_TEXT },
  shims: {
    go: `
original=("$@") folder=() verbose=0 show=(awk -f "$reports/go.awk")
if [ "$1" = -C ]; then folder=(-C "$2"); shift 2; fi
[ "$1" = test ] || exec "$real" "\${original[@]}"
shift
case "$1" in -C) folder=(-C "$2"); shift 2 ;; -C=*) folder=("$1"); shift ;; esac
# -count=1 keeps Go's cache from standing in for a run. A -count of the project's own comes later, and wins.
flags=(-json -count=1)
case " $GOFLAGS" in *" -count"*) flags=(-json) ;; esac
for word in $GOFLAGS "$@"; do
  case "$word" in
    -args) break ;;
    -c | -n | -h | -help | --help | -list | -list=* | -json=false) exec "$real" "\${original[@]}" ;;
    -v | -v=true | -test.v) verbose=1 ;;
    -json | --json | -json=true) show=(cat) ;;
  esac
done
[ "$show" = cat ] || show+=(verbose=$verbose)
export ${INSIDE_RUNNER}=1
"$real" "\${folder[@]}" list -m -f 'module {{.Path}} {{.Dir}}' > "$report.go" 2> /dev/null < /dev/null
"$real" "\${folder[@]}" test "\${flags[@]}" "$@" | tee -a "$report.go" | "\${show[@]}"
exit "\${PIPESTATUS[0]}"`,
  },
};

const Event = z.object({
  Action: z.string(),
  Package: z.string().default(""),
  Test: z.string().default(""),
  Output: z.string().default(""),
  ImportPath: z.string().default(""),
  FailedBuild: z.string().default(""),
});
const STATUS = new Map<string, TestResult["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const MAX_MODULES = 1_000;

interface Running {
  readonly pkg: string;
  readonly test: string;
  hasSubtests?: true;
  hasFailedSubtest?: true;
}

/** Reads `go test -json`, after the lines "module PATH FOLDER" that the shim puts first. */
export function* parseGo(lines: Iterable<string>, sources: Sources): Generator<TestResult> {
  const names = new NameLimit();
  const messages = new Messages();
  const modules = new Map<string, string>();
  const running = new Map<string, Running>();
  const packagesWithFailures = new Set<string>();
  const testFiles = testFileLister(modules, sources);
  let declared: { id: string; file?: string } = { id: "" };

  function* end(id: string, status: TestResult["status"], message: string): Generator<TestResult> {
    const ended = running.get(id);
    if (!ended) return;
    running.delete(id);
    const { pkg, test } = ended;
    const [name = test, ...subtests] = test.split("/");
    // A subtest's own name may hold slashes, so not every shorter path is a test.
    for (let depth = 0; depth < subtests.length; depth++) {
      const parent = running.get(joinId(pkg, name, ...subtests.slice(0, depth)));
      if (parent) parent.hasSubtests = true;
      if (parent && status === "failed") parent.hasFailedSubtest = true;
    }
    if (status === "failed") packagesWithFailures.add(pkg);
    if (ended.hasSubtests && (status !== "failed" || ended.hasFailedSubtest)) return;
    // A table of a thousand subtests needs only one search.
    if (declared.id !== joinId(pkg, name)) {
      declared = { id: joinId(pkg, name), file: sources.find(testFiles(pkg), `func ${name}(`) };
    }
    yield { id, name, file: declared.file, status, message };
  }

  function* endUnfinished(pkg?: string): Generator<TestResult> {
    for (const [id, test] of [...running].reverse()) {
      if (pkg === undefined || test.pkg === pkg) yield* end(id, "failed", `${messages.take(id)}The test did not end.`);
    }
  }

  for (const line of lines) {
    if (!line.startsWith('{"')) {
      const [, module, folder] = /^module (\S+) (.+)/.exec(line) ?? [];
      if (module && folder && modules.size < MAX_MODULES) modules.set(names.keep(module), names.keep(folder));
      // Go 1.23 and older report a package that does not compile only in this way.
      const [, unbuilt] = /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(line) ?? [];
      if (unbuilt) yield wholeFileFailure(unbuilt, line);
      continue;
    }
    const event = Event.safeParse(parseJson(line)).data;
    if (!event) continue;
    const { Action: action, Package: pkg, Test: test, Output: output } = event;
    const id = joinId(pkg, ...test.split("/")).slice(0, 500);
    const status = STATUS.get(action);
    if (action === "build-output") messages.add(event.ImportPath, output);
    else if (action === "output" && !output.startsWith("=== ")) messages.add(id, output);
    else if (action === "run" && !test.startsWith("Benchmark")) {
      running.set(names.keep(id), { pkg: names.keep(pkg, 0), test: names.keep(test, 0) });
    } else if (status && test !== "") yield* end(id, status, messages.take(id));
    else if (status) {
      yield* endUnfinished(pkg);
      const message = messages.take(event.FailedBuild) + messages.take(id);
      if (status !== "failed" || packagesWithFailures.has(pkg)) continue;
      const named = /([^\s/]+_test\.go):\d+/.exec(message)?.[1];
      yield wholeFileFailure(
        id,
        message,
        sources.find(testFiles(pkg).filter((path) => posix.basename(path) === named)),
      );
    }
  }
  yield* endUnfinished();
}

/** Go prints one package after another, so only the last package's files are remembered. */
function testFileLister(modules: ReadonlyMap<string, string>, sources: Sources): (pkg: string) => string[] {
  let last = { pkg: "", files: [] as string[] };
  return (pkg) => {
    if (pkg === last.pkg) return last.files;
    const [module, folder] =
      [...modules].filter(([path]) => `${pkg}/`.startsWith(`${path}/`)).sort(([a], [b]) => b.length - a.length)[0] ??
      [];
    last = { pkg, files: module && folder ? sources.list(folder + pkg.slice(module.length), /_test\.go$/) : [] };
    return last.files;
  };
}
