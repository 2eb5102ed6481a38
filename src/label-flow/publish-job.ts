import { configOrDefaults } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import { mergeBaseOf } from "../github/diffs.ts";
import { hasReview, isBaseBranch, postReview, readPullPatches, upsertPull } from "../github/pull-writes.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError } from "../github/retry.ts";
import { readThread } from "../github/thread.ts";
import { startGate } from "../github/workflow-runs.ts";
import { projectAt } from "../project/from-github.ts";
import { creditOf } from "../project/outcomes/credit.ts";
import { recordOutcome } from "../project/outcomes/store.ts";
import type { RunState } from "../run/state.ts";
import { InputError } from "../text/input-error.ts";
import { code, prose } from "../text/markdown.ts";
import { pushWork } from "./handover/push.ts";
import type { Remote } from "./handover/remote.ts";
import { scrubbed } from "./handover/remove-secrets.ts";
import { openSavedRun, type SavedRun } from "./handover/saved-run.ts";
import { pullBody, pullTitle } from "./render/pull-request.ts";
import { reviewMarker, reviewOf } from "./render/review.ts";
import { failureComment, resultComment } from "./render/run-comment.ts";
import { whyCancelled } from "./rules/commands.ts";
import type { RunRequest } from "./rules/run-request.ts";
import { upsertThreadComment } from "./thread-comments.ts";

interface PublishOptions {
  readonly remote: Remote;
  /** The repository's page. */
  readonly webUrl: string;
  readonly logUrl: string;
  /** An App's pushes start workflows; those of `GITHUB_TOKEN` do not. */
  readonly asApp: boolean;
}

interface Delivered {
  /** Markdown. */
  readonly sentence: string;
  readonly pull?: number;
}

/**
 * The third job. It holds a write token, so the run's result is data to it: nothing is checked out or run. Returns the
 * pull request that got the work.
 * @param problem why the second job left no result, if it could tell.
 */
export async function publishRun(
  repo: Repo,
  order: RunRequest,
  folder: string,
  problem: string,
  outlet: PublishOptions,
): Promise<number | undefined> {
  const tell = (text: string): Promise<void> => upsertThreadComment(repo, order.number, `run-${order.runKey}`, text);
  const retry = `set \`${order.kind === "review" || order.kind === "fix" ? order.label : "swarm:continue"}\``;
  const orTell = <T>(step: Promise<T>): Promise<T> =>
    step.catch(async (error: unknown) => {
      const cause = error instanceof InputError || error instanceof GitHubError ? error.message : "";
      const what = "Publishing failed. The work is kept: once that is mended, re-run the failed job.";
      await tell(failureComment(what, cause, outlet.logUrl));
      throw error;
    });

  const opened = await orTell(openSavedRun(folder));
  if (!opened) {
    const what = problem ? "The swarm could not start" : "The swarm's job ended without a result";
    await tell(failureComment(`${what}. Once that is mended, ${retry}.`, problem, outlet.logUrl));
    return undefined;
  }
  const state = scrubbed(opened.state);
  const config = configOrDefaults((await orTell(projectAt(repo, order.defaultBranch.tip))).config);
  const { sentence, pull } = await orTell(
    order.kind === "review"
      ? deliverReview(repo, order, state)
      : deliverWork(repo, order, { ...opened, state }, config, outlet),
  );

  // The work has arrived. If one of these fails the job says so, and the others still happen.
  const hasFailed = config.memory && state.purpose === "build" && state.status === "failed";
  await Promise.all([
    tell(resultComment(order, state, sentence, outlet.logUrl)),
    pull !== undefined && !outlet.asApp && startGate(repo, order.defaultBranch.name, pull),
    hasFailed && recordOutcome(repo, { ...creditOf(state), outcome: "failed" }, new Date()),
  ]);
  return pull;
}

async function deliverReview(repo: Repo, { number, start }: RunRequest, state: RunState): Promise<Delivered> {
  if (state.done.length === 0) return { sentence: "" };
  const delivered = { sentence: "The findings are in the review below." };
  if (await hasReview(repo, number, reviewMarker(state))) return delivered;
  const patches = await readPullPatches(repo, number);
  // If the pull request has moved on, the lines may no longer fit; the findings then all go in the body.
  if (!(await postReview(repo, number, start, reviewOf(state, patches))))
    await postReview(repo, number, start, reviewOf(state, new Map()));
  return delivered;
}

async function deliverWork(
  repo: Repo,
  order: RunRequest,
  saved: SavedRun,
  config: Config,
  outlet: PublishOptions,
): Promise<Delivered> {
  const { state } = saved;
  if (state.head === state.start) return { sentence: "" };
  // Whatever came before the start is pushed uninspected, so it must be what GitHub had already.
  const isKnown =
    state.start === order.start ||
    (order.resumes && (await mergeBaseOf(repo, order.start, state.start)) === state.start);
  const refusal = saved.withheld ?? (isKnown ? undefined : "it does not start from this repository's history");
  const isBase = order.kind === "fix" && (await isBaseBranch(repo, order.branch));
  const pushed =
    refusal === undefined
      ? await pushWork(outlet.remote, order, saved, config.run.protected_paths, isBase)
      : { withheld: refusal };
  if ("withheld" in pushed) {
    return {
      sentence: `**The work was not published, because ${prose(pushed.withheld)}.** It is kept as an artifact of the workflow run.`,
    };
  }

  const { branch } = pushed;
  const compare = (base: string): string =>
    `${outlet.webUrl}/compare/${[base, branch].map((name) => encodeURIComponent(name).replace(/[()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)).join("...")}`;
  if (order.kind === "fix") {
    const ci = outlet.asApp ? "" : " Its workflows may be waiting for a writer's approval.";
    if (branch === order.branch) return { sentence: `The fix is pushed.${ci}`, pull: order.number };
    const obstacle = isBase
      ? "Pull requests merge into this one's branch"
      : "The pull request's branch moved meanwhile";
    const why = state.status === "completed" ? obstacle : "The fix is unfinished";
    return { sentence: `${why}, so the work is on [${code(branch)}](${compare(order.branch)}).` };
  }

  const link = compare(order.defaultBranch.name);
  if (state.status === "cancelled" || whyCancelled(await readThread(repo, order.number), order.eventKey)) {
    return { sentence: `The work so far is on [${code(branch)}](${link}).` };
  }
  const draft = state.status !== "completed";
  // The issue may have been edited since the run began, and only the saved run has the text as it was.
  const asked = order.resumes ? { ...order, request: state.request } : order;
  const pull = await upsertPull(repo, {
    head: branch,
    base: order.defaultBranch.name,
    title: pullTitle(asked, state),
    body: pullBody(asked, state, { logUrl: outlet.logUrl, startsCi: outlet.asApp }),
    draft,
    // The gate then asks for the approvals of the recipe that built it.
    labels: ["team", "full"].includes(state.recipe) ? [`swarm:${state.recipe}`] : [],
  });
  if (pull !== null) return { sentence: `${draft ? "Draft pull request" : "Pull request"}: #${pull}.`, pull };
  return {
    sentence: `The work is on ${code(branch)}, but Actions may not open pull requests here. [Open it yourself](${link}?expand=1), or allow it under Settings > Actions > General.`,
  };
}
