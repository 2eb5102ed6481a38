import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../config/schema.ts";
import { recentSubjects } from "../git/authorship.ts";
import { mergeBaseOf } from "../github/diffs.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import { readThread } from "../github/thread.ts";
import { memoryOf, projectAt } from "../project/from-github.ts";
import { withDocuments } from "../project/plan-for.ts";
import { execute } from "../run/execute.ts";
import { newState, resumed } from "../run/lifecycle.ts";
import { type Progress, Stop } from "../run/run.ts";
import type { RunState } from "../run/state.ts";
import { RunStore } from "../run/store.ts";
import { isolatedGit } from "../run/workspace/isolated-git.ts";
import { RunRepository } from "../run/workspace/run-repository.ts";
import { copyIn } from "../run/workspace/transfer.ts";
import { InputError } from "../text/input-error.ts";
import { newCommits } from "./handover/inspect-commits.ts";
import type { Remote } from "./handover/remote.ts";
import { openSavedRun, type SavedRun, saveRun } from "./handover/saved-run.ts";
import { whyCancelled } from "./rules/commands.ts";
import type { RunRequest } from "./rules/run-request.ts";

/** A wrong label is mostly taken back at once. Later looks are rarer, since the gate shares the token's hourly limit. */
const POLL_MS = { first: 2000, growth: 1.25, longest: 60_000 };
const AUTHOR = { name: "github-actions[bot]", email: "41898282+github-actions[bot]@users.noreply.github.com" };

interface RunJobOptions {
  readonly remote: Remote;
  /** Holds `saved`, if a run goes on, and gets `result`. */
  readonly folder: string;
  /** Where the default branch is checked out. */
  readonly workspace: string;
  readonly env: NodeJS.ProcessEnv;
  readonly progress: Progress;
  readonly signal: AbortSignal;
}

/** The second job. Its token can only read; whatever becomes of the run, it is saved for the third. */
export async function executeRequest(
  repo: Repo,
  order: RunRequest,
  { remote, folder, workspace, env, progress, signal }: RunJobOptions,
): Promise<RunState> {
  const project = await projectAt(repo, order.defaultBranch.tip);
  if (!project.config.ok) throw new InputError(project.config.problems);
  const { roster } = project;
  const config = withProgramIn(workspace, project.config.value);

  const checkout = join(folder, "source.git");
  await isolatedGit(["init", "--quiet", "--bare", "--template=", checkout]);
  const saved = order.resumes ? await openSavedRun(join(folder, "saved")) : undefined;
  if (order.resumes && !saved)
    throw new InputError("The saved run was not downloaded. Compare the workflow with Swarmgate's template.");
  const { base, start } = saved?.state ?? order;
  await remote.fetch(checkout, [base, start]);

  const begin = async (): Promise<RunState> => {
    const known = {
      ...order,
      purpose: order.kind === "review" || order.kind === "fix" ? order.kind : "build",
      author: AUTHOR,
      subjects: await recentSubjects({ root: checkout, bare: true }, base),
      outcomes: (await memoryOf(repo, project, order.outcomesTip)).outcomes,
      planApproved: order.kind === "fix",
    } as const;
    return withDocuments(filesAt(repo, order.defaultBranch.tip), (documents) =>
      newState({ ...known, documents }, config, roster, new Date()),
    );
  };
  const state = saved ? goingOn(saved.state, order) : await begin();
  const store = new RunStore(join(folder, "run"));
  const repository = new RunRepository(store.gitDir, state.author);
  if (saved) {
    await copyIn(checkout, repository, state);
    await restore(repo, order, remote, repository, saved, state);
    store.save(state);
  }

  const floor = state.head;
  const cancel = new AbortController();
  const look = async (): Promise<void> => {
    const why = await readThread(repo, order.number).then(
      (thread) => whyCancelled(thread, order.eventKey),
      () => undefined,
    );
    if (why) cancel.abort(new Stop("cancelled", why));
  };
  await look();
  const watching = (async (): Promise<void> => {
    for (let wait = POLL_MS.first; ; wait = Math.min(wait * POLL_MS.growth, POLL_MS.longest)) {
      await sleep(wait, undefined, { signal: cancel.signal });
      await look();
    }
  })().catch(() => {});
  try {
    const venue = { checkout, store, config, roster, env, progress, signal: AbortSignal.any([signal, cancel.signal]) };
    if (state.status === "running") await execute(state, venue);
  } catch (error) {
    if (Object.keys(state.spent.roles).length === 0) throw error;
    Object.assign(state, { status: "failed", reason: error instanceof Error ? error.message : String(error) });
  } finally {
    cancel.abort();
    await watching;
  }
  await saveRun(join(folder, "result"), repository, state, floor);
  return state;
}

/** The engine looks for a relative program in its checkout, which here is bare. */
function withProgramIn(workspace: string, config: Config): Config {
  const command = config.run.command.map((word, at) =>
    at === 0 && /^[^~].*\//.test(word) ? resolve(workspace, word) : word,
  );
  return { ...config, run: { ...config.run, command } };
}

/** A complete run only goes to be published again. Setting the label approves a plan only if it was there to read. */
function goingOn(state: RunState, { request: { notes } }: RunRequest): RunState {
  if (state.status === "completed") return state;
  return resumed(state, { notes, approve: state.status === "awaiting_plan_approval" && notes.length === 0 });
}

/** Unpacks the saved work, and takes in what people have since pushed on top of it. */
async function restore(
  repo: Repo,
  order: RunRequest,
  remote: Remote,
  repository: RunRepository,
  saved: SavedRun,
  state: RunState,
): Promise<void> {
  const tips = state.head === state.start ? [] : [...(await remote.branches(order.branch)).values()];
  if (tips.length > 0) await remote.fetch(repository.gitDir, tips);
  await saved.unpack(repository);
  for (const tip of tips.filter((commit) => commit !== state.head)) {
    if ((await newCommits(repository, state.head, [tip])).length > 0) continue;
    state.head = tip;
    state.base = (await mergeBaseOf(repo, order.defaultBranch.tip, tip)) ?? state.base;
    state.remarks.push("The run went on from commits that somebody had added to its branch.");
  }
}
