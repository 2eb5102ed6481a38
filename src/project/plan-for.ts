import type { Change } from "../change/change.ts";
import { configOrDefaults } from "../config/config.ts";
import { memoizeLookup, runWithLookups } from "../github/lazy-lookups.ts";
import { type Plan, planner } from "../plan/plan.ts";
import type { ReadDocuments } from "../plan/routing/documents.ts";
import type { Memory } from "../plan/routing/memory.ts";
import type { ReadFiles } from "../text/files.ts";
import type { Project } from "./project.ts";

/** What routing may read besides the change. Files and the first commit are fetched only if it asks for them. */
export interface Sources {
  readonly memory: Memory;
  /** Reads the same commit or working tree as the project came from. */
  readonly read: ReadFiles;
  /** Undefined for a change that has no commits. */
  readonly firstCommit?: () => Promise<Change | undefined>;
}

/** The plan for a change. While the config is broken, it is made with the defaults. */
export async function planFor(change: Change, project: Project, { memory, read, firstCommit }: Sources): Promise<Plan> {
  const config = configOrDefaults(project.config);
  const first = config.persona_router.mid_conversation === "explicit_only" ? await firstCommit?.() : undefined;
  const plan = planner(change, config, project.roster);
  return withDocuments(read, (documents) => plan({ ...memory, documents, firstCommit: first }));
}

/**
 * Lets pure code read the project's documents. When `decide` asks for one that is not loaded, it is read and `decide`
 * reruns.
 */
export function withDocuments<T>(read: ReadFiles, decide: (documents: ReadDocuments) => T): Promise<T> {
  const documents = memoizeLookup(read);
  return runWithLookups(() => decide(documents));
}
