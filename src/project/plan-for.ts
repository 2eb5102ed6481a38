import type { Change } from "../change/change.ts";
import { ownershipOf } from "../config/codeowners.ts";
import { configOrDefaults } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import { memoizeLookup, runWithLookups } from "../github/lazy-lookups.ts";
import { type Plan, planner } from "../plan/plan.ts";
import { historyFindings } from "../plan/review/history.ts";
import { reviewOrder } from "../plan/review/order.ts";
import { filesWithPast, NO_COMMITS, oldPath, type PastCommits } from "../plan/review/past-commits.ts";
import { type ApprovalNeed, rankCandidates, suggestReviewers } from "../plan/review/reviewers.ts";
import type { ReadDocuments } from "../plan/routing/documents.ts";
import type { Memory } from "../plan/routing/memory.ts";
import type { Login } from "../primitives.ts";
import type { ReadFiles } from "../text/files.ts";
import type { Project } from "./project.ts";

/** Each is matched against every line of CODEOWNERS. */
const MAX_OWNED_FILES = 100;

/** What a plan may read besides the change. Files and commits are fetched only if it asks for them. */
export interface Sources {
  readonly memory: Memory;
  /** Reads the same commit or working tree as the project came from. */
  readonly read: ReadFiles;
  /** Undefined for a change that has no commits. */
  readonly firstCommit?: () => Promise<Change | undefined>;
  /** Reads the default branch's history. Undefined outside a repository. */
  readonly pastCommits?: (paths: readonly string[]) => Promise<PastCommits>;
  /** What the gate still needs, given likely reviewers, the best first. Undefined if this is no pull request. */
  readonly needs?: (candidates: readonly Login[]) => Promise<readonly ApprovalNeed[]>;
}

/** The plan for a change. While the config is broken, it is made with the defaults. */
export async function planFor(change: Change, project: Project, sources: Sources): Promise<Plan> {
  const { memory, read, firstCommit } = sources;
  const config = configOrDefaults(project.config);
  const first = config.persona_router.mid_conversation === "explicit_only" ? await firstCommit?.() : undefined;
  const plan = planner(change, config, project.roster);
  const routed = await withDocuments(read, (documents) => plan({ ...memory, documents, firstCommit: first }));
  return { ...routed, ...(await reviewAdvice(change, project, config, routed, sources)) };
}

/** What the files' past and their owners add to a plan. */
async function reviewAdvice(
  change: Change,
  project: Project,
  config: Config,
  plan: Plan,
  { pastCommits, needs }: Sources,
): Promise<Pick<Plan, "history" | "reviewOrder" | "reviewers">> {
  const files = filesWithPast(change, config, plan.risk);
  // History is only advice, so a plan without it is better than none.
  const past = (files.length > 0 && (await pastCommits?.(files.map(oldPath)).catch(() => undefined))) || NO_COMMITS;
  const history = config.risk.signals.history === "off" ? [] : historyFindings(files, past);
  const flagged = history.map(({ file }) => file);
  const order = flagged.length > 0 ? reviewOrder(change, config, plan.risk, flagged) : plan.reviewOrder;
  const ownership = ownershipOf(project.files, order.slice(0, MAX_OWNED_FILES)) ?? [];
  const candidates = rankCandidates(files, past, ownership, config.gate);
  // If it is not known whose approval would count, nobody is suggested.
  const needed = await needs?.(candidates.flatMap(({ login }) => login ?? [])).catch(() => []);
  return { history, reviewOrder: order, reviewers: suggestReviewers(candidates, needed) };
}

/**
 * Lets pure code read the project's documents. When `decide` asks for one that is not loaded, it is read and `decide`
 * reruns.
 */
export function withDocuments<T>(read: ReadFiles, decide: (documents: ReadDocuments) => T): Promise<T> {
  const documents = memoizeLookup(read);
  return runWithLookups(() => decide(documents));
}
