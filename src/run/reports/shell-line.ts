import { quote } from "shlex";
import { type Folders, type Hooks, INSIDE_RUNNER, SCRIPT_FILES, shimFolder } from "./collector.ts";
import { MAX_REPORT_BYTES } from "./report-files.ts";

export const PLACEHOLDER = "{report}";
/** In the report folder: a copy of all that the command prints. */
export const OUTPUT_FILE = "output";

/** Puts `path` in place of each {report}, escaped to suit the quotes around it. */
export function fillReport(command: string, path: string): string {
  const fill = (text: string, escaped: string): string => text.split(PLACEHOLDER).join(escaped);
  return command.replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|\{report\}/gs, (part) => {
    if (part.startsWith("'")) return fill(part, path.replaceAll("'", "'\\''"));
    return fill(part, part.startsWith('"') ? path.replace(/["$`\\]/g, "\\$&") : quote(path));
  });
}

/** A shim leaves PATH before it starts the real program, or a version manager's own shim could call it back. */
export function shimScript(program: string, body: string, folders: Folders): string {
  return `#!/usr/bin/env bash
reports=${quote(folders.reports)} shims=${quote(shimFolder(folders))}
PATH=":$PATH:"
while [[ "$PATH" == *":$shims:"* ]]; do PATH=\${PATH/":$shims:"/:}; done
PATH=\${PATH#:} PATH=\${PATH%:}
real=${program}
[ -z "$${INSIDE_RUNNER}" ] || exec "$real" "$@"
report=$reports/$(date +%s)000-$(printf %08d $$)
${body}
`;
}

/** Setting a variable would change a script that reads it, such as a Makefile with `PYTHONPATH ?= src`. */
const exportUnlessRead = ([name, value]: [string, string]): string =>
  `echo "$test_command" | grep -qsE '${name} *\\?=|\\$[{(]?${name}' - ${SCRIPT_FILES} || export ${name}=${value}`;

/** The line that installs the hooks, runs the command, copies its output to a file, and exits with its code. */
export function shellLine(command: string, hooks: readonly Hooks[], folders: Folders): string {
  const programs = hooks.flatMap(({ shims = {} }) => Object.keys(shims));
  return [
    `reports=${quote(folders.reports)} test_command=${quote(command)}`,
    `unset ${INSIDE_RUNNER}`,
    // A script that asks whether Go is installed must not find the shim instead.
    `for program in ${programs.join(" ")}; do command -v $program > /dev/null || rm -f "$reports/bin/$program"; done`,
    ...hooks.flatMap(({ variables = {} }) => Object.entries(variables).map(exportUnlessRead)),
    ...hooks.flatMap(({ setup = [] }) => setup),
    // The copy stops just past the size that can be read, so that endless output cannot fill the disk.
    `exec 9> >(trap '' XFSZ; ulimit -f ${MAX_REPORT_BYTES / 1_000}; tee "$reports/${OUTPUT_FILE}" 2> /dev/null; : > "$reports/copied")`,
    `(PATH="$reports/bin:$PATH"; unset reports program; eval "$test_command") >&9 2>&9 9>&-`,
    "code=$?",
    "exec 9>&-",
    // A server that the command left running keeps the pipe open, so the wait for tee has an end.
    'for ((tries = 0; tries < 100; tries++)); do [ -e "$reports/copied" ] && break; sleep 0.02; done',
    "exit $code",
  ].join("\n");
}
