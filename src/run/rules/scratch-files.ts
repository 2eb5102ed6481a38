import { posix } from "node:path";
import { fileKind } from "../../change/file-kind.ts";
import type { Edit } from "./edits.ts";

/** Left behind by editors, `patch` and `sed -i`, in any folder. */
const BACKUP = /\.(?:bak|backup|orig|rej|swp|tmp)$|~$/i;
/** What agents call the files that they try things out with, or report in. These count only at the root. */
const SCRATCH_NAME =
  /^(?:repro(?:duce|duction)?|debug|scratch|te?mp|out(?:put)?|results?|nohup|(?:fix|change|implementation)s?[_-](?:summary|notes))(?:[_\d-][^.]*)?\.\w+$/i;
const OUTPUT = /\.(?:log|out|patch|diff)$/i;
/** Below the root, `debug.js` is as likely to be product code. These are not. */
const SCRATCH_PATH = /^(?:te?mp|scratch)\/|\/(?:repro(?:duce|duction)?|scratch)(?:[_\d-][^./]*)?\.\w+$/i;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|php|pl)$/;

interface Surroundings {
  /** The files at the repository's root before the turn. */
  readonly rootFiles: readonly string[];
  /** The request's text. */
  readonly request: string;
  /** Every edit of the run so far. */
  readonly changes: readonly Edit[];
  readonly isTest: (path: string) => boolean;
}

/**
 * Whether an edit adds a file that the agent only needed while it worked. A telling name makes that sure. A script at
 * the root, where its language has no other source, may as well be `manage.py` or `install.sh`, so the agent is asked.
 * A file that the request or the rest of the change refers to is neither.
 */
export function isScratchFile({ path, before, after }: Edit, around: Surroundings): "surely" | "maybe" | "no" {
  const isAmongTests = around.isTest(posix.join(path, "../x"));
  if (before !== "" || around.request.includes(path)) return "no";
  if (BACKUP.test(path)) return isAmongTests && path.endsWith(".tmp") ? "no" : "surely";

  const isAtRoot = !path.includes("/");
  const isCode = (file: string): boolean => fileKind(file) === "source" || fileKind(file) === "test";
  // `output.go` is a part of its package without anything referring to it.
  const isCompiled = isCode(path) && !SCRIPT.test(path) && !OUTPUT.test(path);
  const hasTellingName = isAtRoot
    ? (SCRATCH_NAME.test(path) && !isCompiled) || OUTPUT.test(path)
    : !isAmongTests && SCRATCH_PATH.test(path);
  const isLoneScript =
    isAtRoot &&
    SCRIPT.test(path) &&
    isCode(path) &&
    !around.rootFiles.some((file) => posix.extname(file) === posix.extname(path) && isCode(file));
  if (!hasTellingName && !isLoneScript) return "no";

  const isMoved = after !== "" && around.changes.some((other) => other.after === "" && other.before === after);
  if (isMoved || around.changes.some((other) => other.path !== path && refersTo(other, path))) return "no";
  return hasTellingName ? "surely" : "maybe";
}

function refersTo({ path: from, after }: Edit, path: string): boolean {
  if (!from.includes("/") && SCRATCH_NAME.test(from)) return false;
  const stem = posix.parse(path).name;
  return [path, `/${stem}"`, `/${stem}'`, `import ${stem}`, `from ${stem} `].some((text) => after.includes(text));
}
