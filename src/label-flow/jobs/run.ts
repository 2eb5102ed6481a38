import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../config/schema.ts";
import { recentSubjects } from "../../git/authorship.ts";
import { filesAt } from "../../github/files.ts";
import type { Repo } from "../../github/repo.ts";
import { readThread } from "../../github/thread.ts";
import { memoryOf, projectAt } from "../../project/from-github.ts";
import { withDocuments } from "../../project/plan-for.ts";
import { capReachedReason, checkMonthlyCap, withCostLimit } from "../../project/spend/monthly-cap.ts";
import { execute } from "../../run/execute.ts";
import { newState, resumed } from "../../run/lifecycle.ts";
import { type Progress, Stop } from "../../run/run.ts";
import type { RunState } from "../../run/state.ts";
import { RunStore } from "../../run/store.ts";
import { copyTurns } from "../../run/transcript.ts";
import { isolatedGit } from "../../run/workspace/isolated-git.ts";
import { RunRepository } from "../../run/workspace/run-repository.ts";
import { copyIn } from "../../run/workspace/transfer.ts";
import { InputError } from "../../text/input-error.ts";
import { ACTIONS_BOT } from "../handover/push-rules.ts";
import type { Remote } from "../handover/remote.ts";
import { restoreWork } from "../handover/restore-work.ts";
import { openSavedRun, saveRun } from "../handover/saved-run.ts";
import { spendSince, writeSpendReport } from "../handover/spend-report.ts";
import { copySavedImages, fetchImages } from "../images.ts";
import { cancellationReason } from "../rules/commands.ts";
import type { RunRequest } from "../rules/run-request.ts";

/**
 * How often to check for cancellation. A mistaken label is usually removed at once, so the first checks come quickly.
 * Later ones are rarer, because the gate shares this token's hourly rate limit.
 */
const POLL_MS = { first: 2000, growth: 1.25, longest: 60_000 };

interface RunJobOptions {
  readonly remote: Remote;
  /** A saved run to resume is read from its subfolder `saved`. The result is written to its subfolder `result`. */
  readonly folder: string;
  /** Where the default branch is checked out. */
  readonly workspace: string;
  readonly env: NodeJS.ProcessEnv;
  readonly progress: Progress;
  readonly signal: AbortSignal;
}

/**
 * Job 2 of 3. Runs the agents. It holds the model's key, so its GitHub token can only read. However the run ends, it is
 * saved for the publish job.
 */
export async function executeRequest(
  repo: Repo,
  runRequest: RunRequest,
  { remote, folder, workspace, env, progress, signal }: RunJobOptions,
): Promise<RunState> {
  const project = await projectAt(repo, runRequest.defaultBranch.tip);
  if (!project.config.ok) throw new InputError(project.config.problems);
  const { roster } = project;
  const config = withAbsoluteProgram(workspace, project.config.value);
  // Checked again here, because this job may have waited for a machine, or be re-run without the first one.
  const began = new Date();
  const cap = await checkMonthlyCap(repo, config, began);
  if ("reason" in cap) throw new InputError(`No agent was started, because ${cap.reason}`);

  const checkout = join(folder, "source.git");
  await isolatedGit(["init", "--quiet", "--bare", "--template=", checkout]);
  const saved = runRequest.resumes ? await openSavedRun(join(folder, "saved")) : undefined;
  if (runRequest.resumes && !saved)
    throw new InputError("The saved run was not downloaded. Compare the workflow with Swarmgate's template.");
  const { base, start } = saved?.state ?? runRequest;
  const baseTip = runRequest.kind === "fix" ? runRequest.baseBranch?.tip : undefined;
  await remote.fetch(checkout, [base, start, ...(baseTip ? [baseTip] : [])]);

  const store = new RunStore(join(folder, "run"));
  if (saved) await copySavedImages(join(folder, "saved"), store.folder);
  const isIssue = runRequest.kind === "start" || runRequest.kind === "continue";
  const { request, omissions } = isIssue
    ? await fetchImages(repo, runRequest, store.folder, env.GITHUB_SERVER_URL ?? "")
    : { request: runRequest.request, omissions: [] };

  const createState = async (): Promise<RunState> => {
    const newRunOptions = {
      ...runRequest,
      // The issue's own text chooses the recipe and the persona, as it did for the start comment.
      request: { ...runRequest.request, body: runRequest.issueBody ?? runRequest.request.body },
      purpose: runRequest.kind === "review" || runRequest.kind === "fix" ? runRequest.kind : "build",
      author: ACTIONS_BOT,
      baseTip,
      subjects: await recentSubjects({ root: checkout, bare: true }, base),
      outcomes: (await memoryOf(repo, project, runRequest.outcomesTip)).outcomes,
      planApproved: runRequest.kind === "fix",
    } as const;
    return withDocuments(filesAt(repo, runRequest.defaultBranch.tip), (documents) =>
      newState({ ...newRunOptions, documents }, config, roster, new Date()),
    );
  };
  const state: RunState = saved
    ? resumeState(saved.state, request)
    : { ...(await createState()), request, issueBody: runRequest.issueBody };
  state.omissions = [state.omissions ?? [], runRequest.omissions ?? [], omissions].flat();
  const repository = new RunRepository(store.gitDir, state.author);
  if (saved) {
    // The saved head is not in the repository until the work is restored.
    await copyIn(checkout, repository, { ...state, head: state.start });
    await restoreWork(repo, runRequest, remote, repository, saved, state);
    store.save(state);
    await copyTurns(join(folder, "saved"), store.folder);
  }

  const scannedHead = state.head;
  const spentEarlier = { ...state.spent.total };
  const cancel = new AbortController();
  const abortIfCancelled = async (): Promise<void> => {
    const reason = await readThread(repo, runRequest.number).then(
      (thread) => cancellationReason(thread, runRequest.eventKey),
      () => undefined,
    );
    if (reason) cancel.abort(new Stop("cancelled", reason));
  };
  await abortIfCancelled();
  const polling = (async (): Promise<void> => {
    for (let wait = POLL_MS.first; ; wait = Math.min(wait * POLL_MS.growth, POLL_MS.longest)) {
      await sleep(wait, undefined, { signal: cancel.signal });
      await abortIfCancelled();
    }
  })().catch(() => {});
  try {
    const executeOptions = {
      checkout,
      submodulesFrom: workspace,
      store,
      ...withCostLimit({ config, roster }, state, cap.leftUsd),
      env,
      progress,
      signal: AbortSignal.any([signal, cancel.signal]),
    };
    if (state.status === "running") await execute(state, executeOptions);
  } catch (error) {
    if (Object.keys(state.spent.roles).length === 0) throw error;
    Object.assign(state, { status: "failed", reason: error instanceof Error ? error.message : String(error) });
  } finally {
    cancel.abort();
    await polling;
  }
  if (state.status === "budget_exhausted" && spendSince(spentEarlier, state).cost_usd >= cap.leftUsd)
    state.reason = capReachedReason(cap.leftUsd);

  const result = join(folder, "result");
  try {
    await saveRun(result, repository, state, scannedHead);
    await writeSpendReport(result, state, spentEarlier, began);
    await copyTurns(store.folder, result);
    await copySavedImages(store.folder, result);
  } catch (cause) {
    // An InputError would tell the publish job that the run never started, and so cost nothing.
    throw new Error(`The run could not be saved: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
  return state;
}

/** The engine resolves a relative `run.command` against `checkout`. In this job that is bare, so `workspace` is used. */
function withAbsoluteProgram(workspace: string, config: Config): Config {
  const command = config.run.command.map((word, at) =>
    at === 0 && /^[^~].*\//.test(word) ? resolve(workspace, word) : word,
  );
  return { ...config, run: { ...config.run, command } };
}

/**
 * A completed run is only published again. `swarm:continue` approves a plan only if the run was waiting for approval
 * and nobody has commented with a correction.
 */
function resumeState(state: RunState, { notes }: RunRequest["request"]): RunState {
  return resumed(state, { notes, approve: state.status === "awaiting_plan_approval" && notes.length === 0 });
}
