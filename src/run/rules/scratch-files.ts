import { posix } from "node:path";
import { fileKind } from "../../change/file-kind.ts";
import type { Edit } from "./edits.ts";

/** Left behind by editors, `patch` and `sed -i`, in any folder. */
const BACKUP = /\.(?:bak|backup|orig|rej|swp|tmp)$|~$/i;
/** What agents call the files that they try things out with, or report in. These count only at the root. */
const SCRATCH_NAME =
  /^(?:repro(?:duce|duction)?|debug|scratch|te?mp|out(?:put)?|results?|nohup|(?:fix|change|implementation)s?[_-](?:summary|notes))(?:[_\d-][^.]*)?\.\w+$|\.(?:log|out|patch|diff)$/i;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh|php|pl)$/;

interface Surroundings {
  /** The files at the repository's root before the turn. */
  readonly rootFiles: readonly string[];
  /** The request, and the text of each other file that the run has changed. */
  readonly request: string;
  readonly changes: readonly Edit[];
  readonly isTest: (path: string) => boolean;
}

/**
 * Whether an edit adds a file that the agent only needed while it worked. At the root, that is a file with a telling
 * name, or a script of a language that has no other source there, unless the request or the change refers to it.
 */
export function isScratchFile({ path, before, after }: Edit, around: Surroundings): boolean {
  if (before !== "" || around.rootFiles.includes(path)) return false;
  if (BACKUP.test(path)) return !around.isTest(posix.join(path, "../x")) || /\.(?:bak|orig|rej|swp)$/.test(path);
  if (path.includes("/") || around.request.includes(path)) return false;
  const isCode = (file: string): boolean => fileKind(file) === "source" || fileKind(file) === "test";
  const isLoneScript =
    SCRIPT.test(path) &&
    isCode(path) &&
    !around.rootFiles.some((file) => posix.extname(file) === posix.extname(path) && isCode(file));
  const isMoved = after !== "" && around.changes.some((other) => other.after === "" && other.before === after);
  const isOfSiblings = !isLoneScript && isCode(path) && !SCRIPT.test(path) && !/\.(?:log|out|patch|diff)$/.test(path);
  if (isMoved || isOfSiblings || !(SCRATCH_NAME.test(path) || isLoneScript)) return false;
  return !around.changes.some((other) => other.path !== path && refersTo(other, path));
}

function refersTo({ path: from, after }: Edit, path: string): boolean {
  if (!from.includes("/") && SCRATCH_NAME.test(from)) return false;
  const stem = path.slice(0, -posix.extname(path).length);
  return [path, `/${stem}"`, `/${stem}'`, `import ${stem}`, `from ${stem} `].some((text) => after.includes(text));
}
