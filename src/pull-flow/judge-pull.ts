import { type Change, pathsOf } from "../change/change.ts";
import { VERIFY_RECIPE } from "../config/labels.ts";
import { type PullVerdict, sharedHeadVerdict } from "../gate/combine-verdicts.ts";
import type { Facts } from "../gate/facts.ts";
import { judge } from "../gate/judge.ts";
import type { Verdict } from "../gate/verdict.ts";
import { readPullChange } from "../github/diffs.ts";
import { runWithLookups } from "../github/lazy-lookups.ts";
import { pullsWithHead } from "../github/open-pulls.ts";
import { type PullState, readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Oid } from "../primitives.ts";
import type { Project } from "../project/project.ts";
import type { HandlerContext } from "./context.ts";
import { createLookup } from "./gate-lookup.ts";
import { effectiveProject } from "./organisation-config.ts";

export interface JudgedPull extends PullVerdict {
  readonly pullState: PullState;
  readonly change: Change;
  readonly project: Project;
  readonly facts: Facts;
  /** Where the diff starts, if reading the change showed it. */
  readonly mergeBase: Oid | undefined;
}

interface PullFacts extends Pick<JudgedPull, "facts" | "change" | "project" | "mergeBase"> {
  /** Where the organisation's config overruled the repository's. */
  readonly notes: readonly string[];
  /** Replaces the gate's verdict while the organisation's config is broken. */
  readonly forcedVerdict: Verdict | undefined;
}

/** @param ownProject replaces the project of the default branch. */
export async function readFacts(
  { repo, checkMode }: HandlerContext,
  pullState: PullState,
  ownProject?: Promise<Project>,
): Promise<PullFacts> {
  const { pull, self } = pullState;
  const [{ project, notes, forcedVerdict, organisationGate, organisationRisk }, { change, mergeBase }] =
    await Promise.all([effectiveProject(repo, pullState, ownProject), readPullChange(repo, pullState)]);
  const lookup = createLookup(repo, checkMode, { pullState, project, change, mergeBase, organisationRisk });
  const paths = change.files.flatMap(pathsOf);
  const { config } = project;
  const hasVerifyRecipe = project.roster.recipes.has(VERIFY_RECIPE);
  const facts = { pull, self, hasVerifyRecipe, paths, pathsHidden: change.truncated, config, organisationGate, lookup };
  return { facts, change, project, mergeBase, notes, forcedVerdict };
}

/** Reads what the gate asks for and judges one pull request. Writes nothing. */
export async function judgePull(context: HandlerContext, pullState: PullState): Promise<JudgedPull> {
  const { facts, change, project, mergeBase, notes, forcedVerdict } = await readFacts(context, pullState);
  const verdict = await runWithLookups(() => forcedVerdict ?? judge(facts));
  return {
    number: pullState.pull.number,
    verdict: { ...verdict, notes: [...verdict.notes, ...notes] },
    pullState,
    change,
    project,
    facts,
    mergeBase,
  };
}

/** The verdict on the head commit, which other open pull requests may share. */
export async function judgeHead(
  context: HandlerContext,
  { pullState, openHeads }: Snapshot,
  own: PullVerdict,
): Promise<Verdict> {
  const { head } = pullState.pull;
  // Only a green verdict needs every page of open pull requests. Any other is not green whatever those pages hold.
  const firstPage =
    own.verdict.state === "success" ? openHeads : { ...openHeads, pageInfo: { hasNextPage: false, endCursor: null } };
  const others: PullVerdict[] = [];
  for (const number of await pullsWithHead(context.repo, head, firstPage)) {
    if (number === own.number) continue;
    const other = (await readSnapshot(context.repo, context.checkMode, number)).pullState;
    if (other.state === "OPEN" && other.pull.head === head) others.push(await judgePull(context, other));
  }
  return sharedHeadVerdict(own, others);
}
