import { CONFIG_PATHS } from "../../config/config.ts";
import { createContext, type EvalContext } from "../../gate/context.ts";
import { judge } from "../../gate/judge.ts";
import type { Verdict } from "../../gate/verdict.ts";
import { filesAt } from "../../github/files.ts";
import { runWithLookups } from "../../github/lazy-lookups.ts";
import type { Merge, Snapshot } from "../../github/snapshot.ts";
import { loadProject, type Project } from "../../project/project.ts";
import type { ReadFiles } from "../../text/files.ts";
import type { HandlerContext } from "../context.ts";
import { readFacts } from "../judge-pull.ts";
import { EARLIER_PUSHES, lookupAtMerge } from "./lookup-at-merge.ts";
import { type Gaps, type MergeOutcome, outcomeOf } from "./outcome.ts";
import { createSharedReads, type SharedReads } from "./shared-reads.ts";
import { stateAtMerge } from "./state-at-merge.ts";

export interface JudgedMerge {
  readonly merge: Merge;
  readonly outcome: MergeOutcome;
  /** The gate's verdict on the facts that GitHub still shows. */
  readonly verdict: Verdict;
  /** What GitHub does not show, as phrases. */
  readonly unknown: readonly string[];
  /** False if that includes something that decides the recipe or the rules. */
  readonly rulesKnown: boolean;
  /** The facts at the merge. Use its lookups only inside `runWithLookups`. */
  readonly context: EvalContext;
}

interface MergeOptions {
  readonly shared?: SharedReads;
  /** The text of a config to judge by, in place of the repository's own. */
  readonly proposedConfig?: string;
  readonly inheritsOrganisation?: boolean;
}

/** Judges a merged pull request on the facts as they stood at its merge. Writes nothing. */
export async function judgeMerge(
  handler: HandlerContext,
  { pullState: today, check }: Snapshot,
  merge: Merge,
  { shared = createSharedReads(handler.repo), proposedConfig, inheritsOrganisation = true }: MergeOptions = {},
): Promise<JudgedMerge> {
  const { repo } = handler;
  const gaps: Gaps = new Map();
  const reading = { repo, shared, today, merge, gaps };
  const state = await stateAtMerge(reading, inheritsOrganisation);
  const proposed =
    proposedConfig === undefined ? undefined : projectWith(proposedConfig, filesAt(repo, state.defaultTip));
  const { facts: read, notes, forcedVerdict } = await readFacts(handler, state, proposed);
  const facts = { ...read, lookup: lookupAtMerge(reading, state.pull, read.lookup) };

  return runWithLookups(() => {
    const verdict = forcedVerdict ?? judge(facts);
    const context = createContext(facts);
    noteHiddenPeople(context, verdict, check !== null, gaps);
    const outcome = outcomeOf(context, verdict, gaps);
    const unknown = [...gaps.keys()];
    const rulesKnown = ![...gaps.values()].includes("rules");
    return {
      merge,
      outcome,
      verdict: { ...verdict, notes: [...verdict.notes, ...notes] },
      unknown,
      rulesKnown,
      context,
    };
  });
}

function projectWith(config: string, read: ReadFiles): Promise<Project> {
  return loadProject(async (paths) => {
    const files = new Map(await read(paths.filter((path) => !CONFIG_PATHS.includes(path))));
    const configPath = paths.find((path) => CONFIG_PATHS.includes(path));
    return configPath === undefined ? files : files.set(configPath, config);
  });
}

function noteHiddenPeople(context: EvalContext, verdict: Verdict, hasCheck: boolean, gaps: Gaps): void {
  const { facts, pushLog, delegations } = context;
  const hasDeletedReviewer = (state: string): boolean =>
    facts.pull.reviews.some((review) => review.by === null && review.state === state);
  if (!pushLog.complete) gaps.set("who made each push to the branch", "approvals");
  if (hasDeletedReviewer("changes_requested")) gaps.set("whose deleted account requested changes", "approvals");
  // Those pushes are searched only for where an agent's work came from.
  if (delegations.unexplainedBots.length === 0) gaps.delete(EARLIER_PUSHES);
  // The rest could only have helped the pull request.
  if (verdict.state === "success") return;
  if (hasDeletedReviewer("approved")) gaps.set("whose deleted account approved", "approvals");
  // Checks expire, and only a check tells which bot is Swarmgate's own.
  if (
    !hasCheck &&
    delegations.unexplainedBots.length > 0 &&
    delegations.all.some(({ agent }) => agent === facts.self)
  ) {
    gaps.set("which account Swarmgate ran as", "approvals");
  }
}
