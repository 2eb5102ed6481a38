// GitHub shows a merged pull request as it is today. This undoes what has happened since the merge.

import { ORGANISATION_REPOSITORY } from "../../config/config.ts";
import type { Pull, Push, Review } from "../../gate/facts.ts";
import type { BranchLog } from "../../github/branch-log.ts";
import { readDescriptions } from "../../github/descriptions.ts";
import { readMergeBase } from "../../github/diffs.ts";
import { runWithLookups } from "../../github/lazy-lookups.ts";
import { readDismissals } from "../../github/merged-pulls.ts";
import type { Repo } from "../../github/repo.ts";
import type { Merge, PullState } from "../../github/snapshot.ts";
import type { Oid, Time } from "../../primitives.ts";
import type { Gaps } from "./outcome.ts";
import type { SharedReads } from "./shared-reads.ts";

/** GitHub moves the base branch and marks the pull request as merged in two steps, which may be this far apart. */
const MERGE_LAG_MS = 10 * 60_000;
/** Each push that is tested for having brought the merge costs up to two requests. */
const MAX_PUSHES_TESTED = 5;

/** A merged pull request as it is today, and where to note what GitHub does not show of its merge. */
export interface MergeReading {
  readonly repo: Repo;
  readonly shared: SharedReads;
  readonly today: PullState;
  readonly merge: Merge;
  readonly gaps: Gaps;
}

/** The pull request as the gate would have read it just before the merge. */
export async function stateAtMerge(reading: MergeReading, inheritsOrganisation: boolean): Promise<PullState> {
  const { today, merge, gaps } = reading;
  const { pull } = today;
  if (pull.reviews.some(({ at }) => at === merge.at)) {
    gaps.set("whether a review in the second of the merge came before it", "reviews");
  }
  if ([today.descriptionEditedAt, ...pull.events.map(({ at }) => at)].includes(merge.at)) {
    gaps.set("whether a label or an edit in the second of the merge came before it", "rules");
  }
  const baseTip = await baseTipBefore(reading);
  return {
    ...today,
    state: "OPEN",
    // `draft` needs no undoing, as it cannot change after the merge.
    pull: {
      ...undoEventsAfter(pull, merge.at),
      baseTip,
      reviews: await reviewsAtMerge(reading),
      description: await descriptionAtMerge(reading),
    },
    defaultTip: pull.base === today.defaultBranch ? baseTip : ((await defaultTipAtMerge(reading)) ?? baseTip),
    organisationTip: inheritsOrganisation ? await organisationTipAtMerge(reading) : null,
  };
}

function undoEventsAfter(pull: Pull, time: Time): Pull {
  const labels = new Set(pull.labels);
  let { title } = pull;
  for (const event of pull.events.filter(({ at }) => at > time).toReversed()) {
    if (event.kind === "labeled") labels.delete(event.label);
    if (event.kind === "unlabeled") labels.add(event.label);
    if (event.kind === "renamed") title = event.from;
  }
  return { ...pull, title, labels: [...labels], events: pull.events.filter(({ at }) => at <= time) };
}

async function reviewsAtMerge({ repo, today: { pull }, merge, gaps }: MergeReading): Promise<Review[]> {
  const reviews = pull.reviews.filter(({ at }) => at <= merge.at);
  const dismissals = reviews.some(({ state }) => state === "dismissed") ? await readDismissals(repo, pull.number) : [];
  return reviews.map((review) => {
    if (review.state !== "dismissed") return review;
    const dismissal = dismissals.find((it) => it.review?.by === review.by && it.review.at === review.at);
    if (!dismissal?.review || dismissal.at === merge.at) {
      gaps.set("whether a review was dismissed before the merge or after it", "reviews");
      return review;
    }
    return dismissal.at > merge.at ? { ...review, state: dismissal.review.state } : review;
  });
}

async function descriptionAtMerge({ repo, today, merge, gaps }: MergeReading): Promise<string> {
  if ((today.descriptionEditedAt ?? 0) <= merge.at) return today.pull.description;
  const text = (await readDescriptions(repo, today)).findLast(({ at }) => at <= merge.at)?.text ?? null;
  if (text === null) gaps.set("the description at the merge", "rules");
  return text ?? "";
}

/**
 * The base's tip just before the merge, from the base's log. The merge commit's parent will not do: after a rebase merge
 * it is one of the pull request's own commits, and a merge queue lands several pull requests in one push.
 */
async function baseTipBefore({ repo, shared, today: { pull }, merge, gaps }: MergeReading): Promise<Oid> {
  const commit = merge.commit ?? pull.head;
  const log = (await shared.log(repo.fullName, pull.base).backTo(merge.at - MERGE_LAG_MS)) ?? [];
  const distance = ({ at }: Push): number => Math.abs(at - merge.at);
  const near = log.filter((push) => distance(push) <= MERGE_LAG_MS).toSorted((a, b) => distance(a) - distance(b));

  const own = near.find(({ after }) => after === commit)?.before;
  if (own) return own;
  // The log does not have the merge yet.
  if (merge.parent !== null && log[0]?.after === merge.parent) return merge.parent;
  const hasMerge = async (tip: Oid): Promise<boolean> => (await readMergeBase(repo, tip, commit)) === commit;
  for (const { before, after } of near.slice(0, MAX_PUSHES_TESTED)) {
    if (before !== null && after !== null && (await hasMerge(after)) && !(await hasMerge(before))) return before;
  }
  gaps.set(`where \`${pull.base}\` stood at the merge`, "rules");
  return merge.recordedBase;
}

async function defaultTipAtMerge({ repo, shared, today, merge, gaps }: MergeReading): Promise<Oid | null> {
  const tip = await tipAt(shared.log(repo.fullName, today.defaultBranch), merge.at, today.defaultTip);
  if (!tip) gaps.set("the config of the default branch at the merge", "rules");
  return tip ?? null;
}

async function organisationTipAtMerge({ repo, shared, merge, gaps }: MergeReading): Promise<Oid | null> {
  const branch = await runWithLookups(shared.organisationBranch);
  if (branch === null) return null;
  const tip = await tipAt(shared.log(`${repo.owner}/${ORGANISATION_REPOSITORY}`, branch.name), merge.at, branch.tip);
  if (tip === undefined) gaps.set("the organisation's config at the merge", "rules");
  return tip ?? null;
}

/** Null if the branch did not exist then, and undefined if its log is hidden. */
async function tipAt(log: BranchLog, time: Time, tipToday: Oid): Promise<Oid | null | undefined> {
  const pushes = await log.backTo(time);
  if (pushes === null) return undefined;
  const next = pushes.findLast(({ at }) => at >= time);
  return next ? next.before : (pushes[0]?.after ?? tipToday);
}
