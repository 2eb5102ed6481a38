import * as paths from "./path-patterns.ts";

/** The first match wins: a lockfile among fixtures is a lockfile, and an image among tests is an asset. */
const KINDS = [
  ["lockfile", paths.LOCKFILES],
  ["vendored", paths.VENDORED],
  ["generated", paths.GENERATED],
  ["asset", paths.ASSETS],
  ["test", paths.TESTS],
  ["translation", paths.TRANSLATIONS],
  ["config", paths.BUILD_FILES],
  ["docs", paths.DOCS],
  ["config", paths.CONFIG],
  ["data", paths.DATA],
] as const;

export type FileKind = (typeof KINDS)[number][0] | "source";

/** Classifies a file by its path. An unrecognised file counts as source, which is checked most closely. */
export function fileKind(path: string): FileKind {
  return KINDS.find(([, patterns]) => patterns.some((pattern) => pattern.test(path)))?.[0] ?? "source";
}

export function isMigration(path: string): boolean {
  const named =
    paths.MIGRATION_NAME.test(path) || (paths.MIGRATION_FOLDER.test(path) && paths.MIGRATION_STEP.test(path));
  return named && ["source", "config", "generated"].includes(fileKind(path));
}

export function isUi(path: string): boolean {
  return paths.UI_FILES.some((pattern) => pattern.test(path)) && fileKind(path) === "source";
}
