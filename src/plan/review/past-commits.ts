// What the default branch's history holds about a change's files, whether git or GitHub tells it.

import type { Change, ChangedFile } from "../../change/change.ts";
import { fileKind } from "../../change/file-kind.ts";
import { BUILD_FILES } from "../../change/path-patterns.ts";
import type { Config } from "../../config/schema.ts";
import type { Login, Oid } from "../../primitives.ts";
import type { Risk } from "../risk/risk.ts";
import { RELEASE_NOTES } from "../risk/vocabulary/changelog.ts";
import { filesByRisk, isMachineWritten } from "./order.ts";

const MAX_FILES = 20;
/** One page of GitHub's answer. */
export const COMMITS_PER_FILE = 100;
export const DAY = 86_400_000;

export interface Person {
  /** Null where git cannot tell. */
  readonly login: Login | null;
  /** Untrusted. It is never an email address. */
  readonly name: string;
}

export interface PastCommit {
  readonly id: Oid;
  readonly message: string;
  /** Null for someone who is not known, or who cannot be suggested. */
  readonly author: Person | null;
  /** When it was committed, in milliseconds since 1970. */
  readonly date: number;
}

export interface PastCommits {
  /** The date of the branch's last commit. Ages count from it, so that the same commits always give the same plan. */
  readonly asOf: number;
  /** Each path's latest commits, newest first and without merges. */
  readonly byPath: ReadonlyMap<string, readonly PastCommit[]>;
}

export const NO_COMMITS: PastCommits = { asOf: 0, byPath: new Map() };

/** Every release, dependency update or new contributor touches these, so their history says nothing about them. */
const BOOKKEEPING =
  /(?:^|\/)(?:(?:package|composer|deno|jsr|manifest)\.json|(?:Cargo|pyproject|[\w-]{0,40}\.versions)\.toml|pom\.xml|setup\.cfg|(?:pubspec|Chart|pnpm-workspace|\.pre-commit-config)\.yaml|[\w.-]{1,100}\.(?:\w{2}proj|props)|_{0,2}version_{0,2}\.\w{1,4}|(?:AUTHORS|CONTRIBUTORS|THANKS)(?:\.\w{1,4})?|\.mailmap)$/;

/** The riskiest files that have a history worth reading. */
export function filesWithPast(change: Change, config: Config, risk: Risk): ChangedFile[] {
  const isBookkeeping = (path: string): boolean =>
    [BOOKKEEPING, ...BUILD_FILES].some((pattern) => pattern.test(path)) ||
    (RELEASE_NOTES.test(path) && fileKind(path) !== "source");
  return filesByRisk(change, config, risk)
    .filter(({ path, status }) => status !== "added" && !isMachineWritten(path) && !isBookkeeping(path))
    .slice(0, MAX_FILES);
}

export function oldPath({ path, previousPath }: ChangedFile): string {
  return previousPath ?? path;
}
