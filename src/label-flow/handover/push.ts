import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Config } from "../../config/schema.ts";
import { HIDDEN_PROTECTION, readBranchRules, readPushSettings } from "../../github/branch-rules.ts";
import { readMergeBase } from "../../github/diffs.ts";
import { RULE_REFUSAL } from "../../github/refusals.ts";
import type { Repo } from "../../github/repo.ts";
import { isolatedGit } from "../../run/workspace/isolated-git.ts";
import { mergeTrees } from "../../run/workspace/merge.ts";
import { RunRepository } from "../../run/workspace/run-repository.ts";
import { code } from "../../text/markdown.ts";
import { baseBranchOf, type RunRequest } from "../rules/run-request.ts";
import { causeOf, PublishError, SIGNATURE_REFUSAL, WORKFLOW_REFUSAL } from "./advice.ts";
import { ApiCommits, messageOf } from "./api-commits.ts";
import { newCommits, withholdReason } from "./inspect-commits.ts";
import { publishedIds } from "./published-copies.ts";
import { asksForSignOff, hasSignOff } from "./push-rules.ts";
import type { Remote } from "./remote.ts";
import type { SavedRun } from "./saved-run.ts";

export interface Pushed {
  readonly branch: string;
  /** Sentences for the run's comment, in Markdown. */
  readonly notes: readonly string[];
  /** Whether a rule kept a fix off its pull request's branch. */
  readonly wasRefused?: boolean;
}

export type PushResult = Pushed | { readonly withheld: string };

interface Context {
  readonly repo: Repo;
  readonly remote: Remote;
  readonly repository: RunRepository;
  readonly runRequest: RunRequest;
  readonly settings: Config["run"];
  readonly api: ApiCommits;
}

interface Push {
  readonly branch: string;
  readonly exists: boolean;
  /** The commits that GitHub lacks, oldest first. Each is `[commit, ...parents]`. */
  readonly commits: readonly string[][];
  /** The ids on the branch of the run's earlier commits. */
  readonly published: ReadonlyMap<string, string>;
  readonly head: string;
}

/** Where a fix goes that cannot go onto its pull request's branch. */
export function fixBranch(number: number): string {
  return `swarm/fix-${number}`;
}

/**
 * Pushes a run's commits without checking them out. They go onto an existing branch only if they build on its tip, and
 * otherwise onto a new one, so nobody's commits are overwritten. An unfinished fix never goes onto a person's branch.
 * @param isBase whether pull requests merge into the branch, so that a push to it would bypass their gate.
 */
export async function pushWork(
  repo: Repo,
  remote: Remote,
  runRequest: RunRequest,
  saved: SavedRun,
  settings: Config["run"],
  isBase: boolean,
): Promise<PushResult> {
  const { start, head, author, status } = saved.state;
  const gitDir = await mkdtemp(join(tmpdir(), "swarmgate-publish-"));
  try {
    await isolatedGit(["init", "--quiet", "--bare", "--template=", gitDir]);
    const repository = new RunRepository(gitDir, author);
    const context = { repo, remote, repository, runRequest, settings, api: new ApiCommits(repo, repository) };
    const isFix = runRequest.kind === "fix";
    const name = isFix ? fixBranch(runRequest.number) : runRequest.branch;
    const tips = await remote.branches(name);
    const mayPushToPull = isFix && !isBase && status === "completed";
    const pullHead = mayPushToPull ? (await remote.branches(runRequest.branch)).get(runRequest.branch) : undefined;
    const baseTip = isFix ? runRequest.baseBranch?.tip : undefined;
    const merge = baseTip ? { pullHead: runRequest.start, baseTip, mergeBase: runRequest.base } : undefined;
    const known = [start, ...(merge ? [merge.baseTip] : [])];
    await remote.fetch(gitDir, [...known, ...tips.values(), pullHead ?? start, merge?.mergeBase ?? start]);
    await saved.unpack(repository);
    // A continued run may build on commits that people pushed to its branch. Those are neither inspected nor copied.
    const unpushed = await newCommits(repository, head, [...known, ...(runRequest.resumes ? tips.values() : [])]);

    /** Undefined if the branch has commits that the run does not build on. */
    const onto = async (branch: string, tip: string): Promise<PushResult | undefined> => {
      const published = await publishedIds(repository, head, tip, known);
      // The branch already has the work if this job is being re-run.
      if (published.has(head)) return { branch, notes: [] };
      if (tip !== start && ![...published.values()].includes(tip)) return undefined;
      return inspectAndPush({ branch, exists: true, published });
    };
    const inspectAndPush = async (target: Omit<Push, "commits" | "head">): Promise<PushResult> => {
      const commits = unpushed.filter(([commit = ""]) => !target.published.has(commit));
      const withheld = await withholdReason(repository, commits, settings.protected_paths, merge);
      return withheld ? { withheld } : pushPastWorkflowChange(context, { ...target, commits, head });
    };

    let wasRefused = false;
    try {
      const result = pullHead && (await onto(runRequest.branch, pullHead));
      if (result) return result;
    } catch (error) {
      if (!RULE_REFUSAL.test(causeOf(error))) throw error;
      wasRefused = true;
    }
    for (const [branch, tip] of tips) {
      const result = await onto(branch, tip);
      if (result) return { ...result, wasRefused };
    }
    let branch = name;
    for (let count = 2; tips.has(branch); count++) branch = `${name}-${count}`;
    return { ...(await inspectAndPush({ branch, exists: false, published: new Map() })), wasRefused };
  } finally {
    await rm(gitDir, { recursive: true, force: true });
  }
}

/**
 * If a workflow changed on the base branch during the run, GitHub can take the branch's older copy for a change to that
 * workflow, which this token may not make. With the base branch merged in, the branch has the current workflows.
 */
async function pushPastWorkflowChange(context: Context, push: Push): Promise<Pushed> {
  const { runRequest } = context;
  try {
    return await pushByTheRules(context, push);
  } catch (error) {
    if (!WORKFLOW_REFUSAL.test(causeOf(error))) throw error;
    const base = code(baseBranchOf(runRequest).name);
    const parent = push.commits[0]?.[1] ?? push.head;
    const onGitHub = push.published.get(parent) ?? parent;
    const wayOut =
      runRequest.kind === "fix" || push.exists
        ? `Merge ${base} into the pull request yourself, then set \`swarm:${runRequest.kind === "fix" ? "fix" : "continue"}\`.`
        : `Create the branch yourself with ${code(`git push origin ${onGitHub}:refs/heads/${push.branch}`)}, then re-run the failed job.`;
    const refusal = new PublishError(
      `A workflow differs from the one on ${base}, and this job may not push workflows. ${wayOut}`,
      causeOf(error),
    );
    const merged = runRequest.kind === "fix" ? undefined : await withBaseMerged(context, push, onGitHub);
    if (!merged) throw refusal;
    const { branch, notes } = await pushByTheRules(context, merged).catch((again: unknown) => {
      throw [WORKFLOW_REFUSAL, RULE_REFUSAL].some((pattern) => pattern.test(causeOf(again))) ? refusal : again;
    });
    const note = `A workflow changed during the run, so GitHub took the branch only with ${base} merged in. The run's checks ran before that merge.`;
    return { branch, notes: [...notes, note] };
  }
}

/**
 * Undefined if the merge has conflicts, or would carry the agents' edits into a protected file.
 * @param onGitHub the last commit of the branch that GitHub has.
 */
async function withBaseMerged(
  { repo, remote, repository, runRequest, settings }: Context,
  push: Push,
  onGitHub: string,
): Promise<Push | undefined> {
  const { name } = baseBranchOf(runRequest);
  const baseTip = (await remote.branches(name)).get(name);
  const mergeBase = baseTip && (await readMergeBase(repo, baseTip, onGitHub));
  if (!baseTip || !mergeBase || mergeBase === baseTip) return undefined;
  await remote.fetch(repository.gitDir, [baseTip, mergeBase]);
  const { tree, conflicts } = await mergeTrees(repository, { base: mergeBase, ours: push.head, theirs: baseTip });
  if (conflicts.length > 0) return undefined;
  const message = `Merge branch '${name}' into ${push.branch}\n\nA workflow changed there while the agents were at work.`;
  const head = await repository.commit(tree, [push.head, baseTip], message);
  const merge = [head, push.head, baseTip];
  const allowed = { pullHead: onGitHub, baseTip, mergeBase };
  if (await withholdReason(repository, [merge], settings.protected_paths, allowed)) return undefined;
  return { ...push, head, commits: [...push.commits, merge] };
}

/** Pushes with git, unless the commits need a signature or a sign-off. Then GitHub's API makes them again. */
async function pushByTheRules(
  { repo, remote, repository, runRequest, settings, api }: Context,
  push: Push,
): Promise<Pushed> {
  const { branch, commits, published } = push;
  // The base branch's rules count too, because they decide whether the pull request can be merged.
  const [own, ofBase, repoSettings] = await Promise.all([
    readBranchRules(repo, branch),
    readBranchRules(repo, baseBranchOf(runRequest).name),
    readPushSettings(repo),
  ]);
  const rules = [...own, ...ofBase];
  const needsSignature = rules.some(({ type }) => type === "required_signatures");
  const signOff = settings.sign_off || repoSettings.signOff || rules.some(asksForSignOff);
  let needsApi = needsSignature || [...published].some(([commit, id]) => commit !== id);
  for (const [commit = ""] of signOff ? commits : []) needsApi ||= !hasSignOff(await messageOf(repository, commit));

  let refusal = "";
  if (!needsApi || commits.length === 0) {
    try {
      await remote.push(repository.gitDir, push.head, branch);
      const hidden = `The commits are not signed, because GitHub does not show this job whether the branch protection of ${code(baseBranchOf(runRequest).name)} requires that. If it does, sign them yourself, and require signatures in a ruleset from now on.`;
      return { branch, notes: ofBase.some(({ type }) => type === HIDDEN_PROTECTION) ? [hidden] : [] };
    } catch (error) {
      // The refusal may name a rule that this token could not read, and that a commit made by the API meets.
      refusal = causeOf(error);
      const apiMayHelp = SIGNATURE_REFUSAL.test(refusal) || /signed-off-by|(?:author|committer) email/i.test(refusal);
      if (!apiMayHelp || commits.length === 0) throw error;
    }
  }
  await api.moveBranch(
    branch,
    await api.copy(commits, published, signOff || /signed-off-by/i.test(refusal)),
    push.exists,
  );
  return { branch, notes: notesOnCopies(api, needsSignature) };
}

function notesOnCopies({ unsigned, changedMessage }: ApiCommits, needsSignature: boolean): string[] {
  return [
    needsSignature &&
      unsigned &&
      `GitHub did not sign the commits that it made for ${code(unsigned.author)} (it says ${code(unsigned.reason)}), so sign them yourself before merging. It never signs for a personal access token.`,
    changedMessage &&
      "GitHub changed a commit's message, so a re-run or `swarm:continue` will not recognise these commits, and will use a second branch.",
  ].filter((note) => typeof note === "string");
}
