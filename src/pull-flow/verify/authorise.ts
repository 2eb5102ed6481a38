import { normalizeLabel, VERIFY_LABEL } from "../../config/labels.ts";
import type { Config } from "../../config/schema.ts";
import type { TimelineEvent } from "../../gate/facts.ts";
import { readActivity } from "../../github/activity.ts";
import { readMergeBase } from "../../github/diffs.ts";
import type { Repo } from "../../github/repo.ts";
import { type PullState, readSnapshot } from "../../github/snapshot.ts";
import { removeLabel } from "../../github/thread.ts";
import { lookUpWriters } from "../../label-flow/read-commands.ts";
import { projectAt } from "../../project/from-github.ts";
import type { Project } from "../../project/project.ts";
import { describeProblem } from "../../text/input-error.ts";
import type { VerifyRequest } from "./record.ts";
import { findRecord, isCurrent } from "./section.ts";

export const FORK_NEEDS_SANDBOX = "A fork's code runs only in the sandbox, and `run.sandbox` is off.";

export type Authorisation =
  | { readonly request: VerifyRequest; readonly config: Config; readonly refusal?: undefined }
  | { readonly request: VerifyRequest; readonly refusal: string };

/**
 * Job 1 of 3. Decides which commits may run, and takes the label off, so that one label starts one run.
 * @param isPush whether the event may be a push, which `verify_pulls` answers.
 * @returns undefined if nothing asks for a run.
 */
export async function authoriseVerify(repo: Repo, number: number, isPush: boolean): Promise<Authorisation | undefined> {
  const snapshot = await readSnapshot(repo, { kind: "status" }, number);
  const { pullState } = snapshot;
  const { pull, repositoryUrl } = pullState;
  if (pullState.state !== "OPEN") return undefined;
  const project = await projectAt(repo, pullState.defaultTip);
  const { config } = project;
  const fork = pullState.headRepository?.toLowerCase() !== repo.fullName.toLowerCase();
  const isLabelled = pull.labels.some((label) => normalizeLabel(label) === VERIFY_LABEL);
  const isAutomatic = isPush && config.ok && config.value.verify_pulls && !fork && !pull.draft;
  if (!isLabelled && !isAutomatic) return undefined;

  const base = await readMergeBase(repo, pull.baseTip, pull.head);
  const earlier = findRecord(snapshot, snapshot.botComments).record?.result;
  const current = { repositoryUrl, head: pull.head, mergeBase: base ?? undefined };
  const isDue = isAutomatic && !(earlier && isCurrent(earlier, current));
  const labelRefusal = isLabelled && !isDue ? await labelRefusalReason(repo, pullState, project, fork) : undefined;
  const tookLabel = isLabelled && (await removeLabel(repo, pull, VERIFY_LABEL));
  if (!tookLabel && !isDue) return undefined;

  const request = { version: 1, number, head: pull.head, base, fork, configCommit: pullState.defaultTip } as const;
  const refuse = (refusal: string): Authorisation => ({ request: { ...request, base: null }, refusal });
  if (labelRefusal) return refuse(labelRefusal);
  if (!config.ok) return refuse(`The config is broken. ${config.problems.slice(0, 3).map(describeProblem).join(" ")}`);
  if (fork && config.value.run.sandbox !== "auto") return refuse(FORK_NEEDS_SANDBOX);
  if (base === null) return refuse("The pull request shares no commit with its base.");
  return { request, config: config.value };
}

async function labelRefusalReason(
  repo: Repo,
  pullState: PullState,
  project: Project,
  fork: boolean,
): Promise<string | undefined> {
  const event = pullState.pull.events.findLast(
    (it) => (it.kind === "labeled" || it.kind === "unlabeled") && normalizeLabel(it.label) === VERIFY_LABEL,
  );
  if (event?.kind !== "labeled" || event.by === null)
    return `GitHub does not say who set \`${VERIFY_LABEL}\`. Set it again.`;
  const hasWriteAccess = await lookUpWriters(repo, project, [event]);
  if (!hasWriteAccess(event.by))
    return `Only a person with write access may set \`${VERIFY_LABEL}\`, and \`${event.by}\` is not one.`;
  return fork ? forkRefusalReason(repo, pullState, event) : undefined;
}

/** A label covers only the commit that its setter could have read. Commit dates are the fork's word, so pushes decide. */
async function forkRefusalReason(
  repo: Repo,
  { pull, headRepository }: PullState,
  label: TimelineEvent,
): Promise<string | undefined> {
  const activity = headRepository === null ? null : await readActivity(repo.other(headRepository), pull.branch);
  const push = activity?.items[0];
  if (push?.after !== pull.head)
    return "GitHub does not say when this commit reached the fork, so the label may be older. Set it again; a private fork cannot be verified.";
  // GitHub's times are whole seconds, so a tie could hide either order.
  return push.at < label.at
    ? undefined
    : `This commit reached the fork after the label was set. Read it, then set \`${VERIFY_LABEL}\` again.`;
}
