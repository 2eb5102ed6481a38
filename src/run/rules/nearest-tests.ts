import { posix } from "node:path";

const MAX_FILES = 20;
/** A file of one of these names is known by its folder's. */
const FOLDER_FILES = ["index", "__init__", "mod", "lib", "main"];

/**
 * The test files that most likely notice a change to a source file: those that the change touches, those named after the
 * file, and those beside it.
 */
export function nearestTests(source: string, changedTests: readonly string[], allTests: readonly string[]): string[] {
  const { dir, name } = posix.parse(source);
  const stem = (FOLDER_FILES.includes(name) ? posix.basename(dir) || name : name).toLowerCase().replace(/^_+/, "");
  const namedAfter = allTests.filter((test) => posix.basename(test).toLowerCase().includes(stem));
  const beside = allTests.filter((test) => [dir, posix.join(dir, "__tests__")].includes(posix.parse(test).dir));
  const changed = changedTests.filter((test) => allTests.includes(test));
  return [...new Set([...changed, ...namedAfter, ...beside])].slice(0, MAX_FILES);
}
