import { configOrDefaults } from "../../config/config.ts";
import type { Config } from "../../config/schema.ts";
import { readMergeBase } from "../../github/diffs.ts";
import { hasReview, isBaseBranch, postReview, readPullPatches, upsertPull } from "../../github/pull-writes.ts";
import type { Repo } from "../../github/repo.ts";
import { readThread } from "../../github/thread.ts";
import { startGate } from "../../github/workflow-runs.ts";
import { projectAt } from "../../project/from-github.ts";
import { runAttribution } from "../../project/outcomes/attribution.ts";
import { recordOutcome } from "../../project/outcomes/store.ts";
import type { RunState } from "../../run/state.ts";
import { code, prose } from "../../text/markdown.ts";
import { answerThreads } from "../answer-threads.ts";
import { adviceFor, causeOf } from "../handover/advice.ts";
import { type Pushed, pushWork } from "../handover/push.ts";
import type { Remote } from "../handover/remote.ts";
import { stateWithoutSecrets } from "../handover/remove-secrets.ts";
import { openSavedRun, type SavedRun } from "../handover/saved-run.ts";
import { pullTemplate } from "../pull-template.ts";
import { recordRunSpend } from "../record-spend.ts";
import { pullBody, pullTitle } from "../render/pull-request.ts";
import { renderReview, reviewMarker } from "../render/review.ts";
import { type Destination, failureComment, resultComment } from "../render/run-comment.ts";
import { cancellationReason } from "../rules/commands.ts";
import { baseBranchOf, type RunRequest } from "../rules/run-request.ts";
import { upsertThreadComment } from "../thread-comments.ts";

interface PublishOptions {
  readonly remote: Remote;
  /** The repository's page. */
  readonly webUrl: string;
  readonly logUrl: string;
  /** Whether the job signed in as the App. An App's pushes start workflows; those of `GITHUB_TOKEN` do not. */
  readonly asApp: boolean;
}

interface Published extends Destination {
  /** The branch that got a fix. */
  readonly branch?: string;
}

/**
 * Job 3 of 3. Pushes the run's commits and opens the pull request, or posts the review. It holds a write token, so it
 * treats the run's result as untrusted data: nothing is checked out or run. Returns the number of the pull request that
 * got the work.
 * @param problem why the run job left no result, if that job reported a reason.
 */
export async function publishRun(
  repo: Repo,
  runRequest: RunRequest,
  folder: string,
  problem: string,
  options: PublishOptions,
): Promise<number | undefined> {
  const updateComment = (text: string): Promise<void> =>
    upsertThreadComment(repo, runRequest.number, `run-${runRequest.runKey}`, text);
  const howToRetry = `set \`${runRequest.kind === "review" || runRequest.kind === "fix" ? runRequest.label : "swarm:continue"}\``;
  const commentOnFailure = <T>(step: Promise<T>, note = ""): Promise<T> =>
    step.catch(async (error: unknown) => {
      const headline = `Publishing failed, and the work is kept. ${adviceFor(error, howToRetry)}`;
      await updateComment(`${failureComment(headline, causeOf(error), options.logUrl)}\n\n${note}`.trim());
      throw error;
    });

  const project = await commentOnFailure(projectAt(repo, runRequest.defaultBranch.tip));
  const config = configOrDefaults(project.config);
  // This comes first, because the money is spent whatever becomes of the work.
  const spend = await recordRunSpend(repo, runRequest, project, { folder, couldNotStart: problem !== "" }, new Date());

  const opened = await commentOnFailure(openSavedRun(folder), spend.note);
  if (!opened) {
    const headline = problem ? "The swarm could not start" : "The swarm's job ended without a result";
    const comment = failureComment(`${headline}. Once that is fixed, ${howToRetry}.`, problem, options.logUrl);
    await updateComment(`${comment}\n\n${spend.note}`.trim());
    if (spend.error) throw spend.error;
    return undefined;
  }
  const state = stateWithoutSecrets(opened.state);
  const { sentence, pull, branch } = await commentOnFailure(
    runRequest.kind === "review"
      ? publishReview(repo, runRequest, state)
      : publishWork(repo, runRequest, { ...opened, state }, config, options),
    spend.note,
  );

  // The work is published. If one of these steps fails, the job fails, but the other steps still happen.
  const shouldRecordFailure = config.memory && state.purpose === "build" && state.status === "failed";
  await Promise.all([
    updateComment(
      resultComment(runRequest, state, { sentence: `${sentence} ${spend.note}`.trim(), pull }, options.logUrl),
    ),
    pull !== undefined && !options.asApp && startGate(repo, runRequest.defaultBranch.name, pull),
    runRequest.kind === "fix" &&
      (branch !== undefined || state.head === state.start) &&
      answerThreads(repo, runRequest, state, branch),
    shouldRecordFailure && recordOutcome(repo, { ...runAttribution(state), outcome: "failed" }, new Date()),
  ]);
  if (spend.error) throw spend.error;
  return pull;
}

async function publishReview(repo: Repo, { number, start }: RunRequest, state: RunState): Promise<Published> {
  if (state.done.length === 0) return { sentence: "" };
  const published = { sentence: "The findings are in the review below." };
  if (await hasReview(repo, number, reviewMarker(state))) return published;
  const patches = await readPullPatches(repo, number);
  // GitHub refuses inline comments whose lines a later push has changed. All findings then go in the review's body.
  if (!(await postReview(repo, number, start, renderReview(state, patches))))
    await postReview(repo, number, start, renderReview(state, new Map()));
  return published;
}

async function publishWork(
  repo: Repo,
  runRequest: RunRequest,
  saved: SavedRun,
  config: Config,
  options: PublishOptions,
): Promise<Published> {
  const { state } = saved;
  if (state.head === state.start) return { sentence: "" };
  // Commits up to `state.start` are pushed without inspection, so GitHub must already have that commit.
  const startsFromKnownCommit =
    state.start === runRequest.start ||
    (runRequest.resumes && (await readMergeBase(repo, runRequest.start, state.start)) === state.start);
  const refusal =
    saved.withheld ?? (startsFromKnownCommit ? undefined : "it does not start from this repository's history");
  const isBase = runRequest.kind === "fix" && (await isBaseBranch(repo, runRequest.branch));
  const pushed =
    refusal === undefined
      ? await pushWork(repo, options.remote, runRequest, saved, config.run, isBase)
      : { withheld: refusal };
  if ("withheld" in pushed) {
    return {
      sentence: `**The work was not published, because ${prose(pushed.withheld)}.** It is kept as an artifact of the workflow run.`,
    };
  }

  const announced = await announceWork(repo, runRequest, state, pushed, isBase, options);
  return { ...announced, sentence: [announced.sentence, ...pushed.notes].join(" ") };
}

/** Opens the pull request, if the pushed work is to have one, and says where the work is. */
async function announceWork(
  repo: Repo,
  runRequest: RunRequest,
  state: RunState,
  { branch, wasRefused }: Pushed,
  isBase: boolean,
  options: PublishOptions,
): Promise<Published> {
  const compareUrl = (base: string): string =>
    `${options.webUrl}/compare/${[base, branch].map((name) => encodeURIComponent(name).replace(/[()]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)).join("...")}`;
  if (runRequest.kind === "fix") {
    const ci = options.asApp ? "" : " Its workflows may be waiting for a writer's approval.";
    if (branch === runRequest.branch) return { sentence: `The fix is pushed.${ci}`, pull: runRequest.number, branch };
    const obstacle = wasRefused
      ? "A rule refuses pushes to the pull request's branch"
      : "The pull request's branch moved meanwhile";
    const cause = isBase ? "Pull requests merge into this one's branch" : obstacle;
    const reason = state.status === "completed" ? cause : "The fix is unfinished";
    return { sentence: `${reason}, so the work is on [${code(branch)}](${compareUrl(runRequest.branch)}).`, branch };
  }

  const link = compareUrl(baseBranchOf(runRequest).name);
  if (
    state.status === "cancelled" ||
    cancellationReason(await readThread(repo, runRequest.number), runRequest.eventKey)
  ) {
    return { sentence: `The work so far is on [${code(branch)}](${link}).` };
  }
  const draft = state.status !== "completed";
  // The issue may have been edited since the run began, and only the saved run has the text as it was.
  const original = runRequest.resumes ? { ...runRequest, request: state.request } : runRequest;
  const template = await pullTemplate(repo, runRequest.defaultBranch.tip);
  const pull = await upsertPull(repo, {
    head: branch,
    base: baseBranchOf(runRequest).name,
    title: pullTitle(original, state),
    body: pullBody(original, state, { logUrl: options.logUrl, startsCi: options.asApp, template }),
    draft,
    // With this label, the gate requires the approvals of the recipe that built the change.
    labels: ["team", "full"].includes(state.recipe) ? [`swarm:${state.recipe}`] : [],
  });
  if (pull !== null) return { sentence: `${draft ? "Draft pull request" : "Pull request"}: #${pull}.`, pull };
  return {
    sentence: `The work is on ${code(branch)}, but Actions may not open pull requests here. [Open it yourself](${link}?expand=1), or allow it under Settings > Actions > General.`,
  };
}
