import { posix } from "node:path";
import { TOOLCHAIN_PATHS } from "../../config/detect-commands.ts";
import { isTestFile } from "./test-parts.ts";
import { TEST_DATA } from "./test-patterns.ts";

// A test framework's own code lies in folders such as `django/test/`. Their names say "test", but they are the product.

const NEVER_PRODUCT = /\/(?:__\w+__|e2e|cypress|spec)\/$/;

/** The outermost folder whose name makes this path look like a test, with a last slash. Undefined if its file name does. */
export function testFolderOf(path: string): string | undefined {
  if (!isTestFile(path) || isTestFile(posix.basename(path))) return undefined;
  return [...path.matchAll(/\//g)]
    .map(({ index }) => path.slice(0, index + 1))
    .find((folder) => isTestFile(`${folder}x`));
}

/**
 * The folders with a test's name that may be product code, each with its files. Such a folder lies inside a source
 * folder, not beside a manifest, and holds no file that is named like a test, although other folders do.
 */
export function productFolderCandidates(paths: readonly string[]): Map<string, string[]> {
  const named = paths.filter((path) => isTestFile(posix.basename(path)));
  const packages = new Set(paths.filter((path) => TOOLCHAIN_PATHS.includes(posix.basename(path))).map(posix.dirname));
  const candidates = new Map<string, string[]>();
  for (const path of named.length > 0 ? paths : []) {
    const folder = testFolderOf(path);
    if (folder === undefined) continue;
    const files = candidates.get(folder) ?? [];
    files.push(path);
    candidates.set(folder, files);
  }
  const mayBeProduct = (folder: string): boolean =>
    posix.dirname(folder) !== "." &&
    !packages.has(posix.dirname(folder)) &&
    !NEVER_PRODUCT.test(folder) &&
    !TEST_DATA.test(folder) &&
    !named.some((path) => path.startsWith(folder));
  return new Map([...candidates].filter(([folder]) => mayBeProduct(folder)));
}
