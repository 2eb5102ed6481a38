import { configOrDefaults } from "../../config/config.ts";
import type { Config } from "../../config/schema.ts";
import type { Repo } from "../../github/repo.ts";
import { removeLabel, type Thread } from "../../github/thread.ts";
import { type Artifact, findArtifact } from "../../github/workflow-runs.ts";
import { checkMonthlyCap } from "../../project/spend/monthly-cap.ts";
import { answerComments } from "../answer-comments.ts";
import { postRefusal } from "../answer-label.ts";
import { unpublishableReason } from "../handover/publishable.ts";
import { issueContent } from "../issue-content.ts";
import { pullContent } from "../pull-content.ts";
import { acceptedLabels, planIssue, readCommands, type ThreadCommands } from "../read-commands.ts";
import { refusalComment, startComment } from "../render/run-comment.ts";
import { type LabelCommand, runKey } from "../rules/commands.ts";
import { namedRecipe } from "../rules/refusals.ts";
import { type RunRequest, requestArtifactName, savedRunArtifactName } from "../rules/run-request.ts";
import type { EventPayload } from "../rules/text-at-label-time.ts";
import { upsertThreadComment } from "../thread-comments.ts";

interface AuthorisedRequest {
  readonly runRequest: RunRequest;
  /** The name under which the workflow uploads the request. That artifact records that the label has been handled. */
  readonly artifactName: string;
  /** The artifact of the saved run that `swarm:continue` resumes. */
  readonly saved: Artifact | undefined;
  readonly config: Config;
  /** Set if a comment could not be posted. The label may already be removed, so the run goes ahead anyway. */
  readonly commentError: unknown;
}

interface AuthoriseOptions {
  /** The path of the workflow that is running. */
  readonly workflow: string;
  readonly logUrl: string;
  readonly eventPayload: EventPayload | undefined;
}

/**
 * Job 1 of 3. Finds the oldest label command that no workflow run has handled, and records what it asks for as a run
 * request, which the other two jobs work from. It holds no model key and runs none of the repository's code.
 */
export async function authoriseRequest(
  repo: Repo,
  number: number,
  options: AuthoriseOptions,
): Promise<AuthorisedRequest | undefined> {
  const threadCommands = await readCommands(repo, number);
  // A comment that cannot be answered must not keep a label's run from starting.
  const answerError = await answerComments(repo, threadCommands.thread).catch((error: unknown) => error);
  const authorised = await takeUpLabel(repo, threadCommands, options);
  if (!authorised && answerError) throw answerError;
  return authorised && { ...authorised, commentError: authorised.commentError ?? answerError };
}

async function takeUpLabel(
  repo: Repo,
  threadCommands: ThreadCommands,
  { workflow, logUrl, eventPayload }: AuthoriseOptions,
): Promise<AuthorisedRequest | undefined> {
  const { thread, project } = threadCommands;
  const { number } = thread;
  const config = configOrDefaults(project.config);
  const artifactNameFor = (command: LabelCommand): string =>
    requestArtifactName(command.kind === "start" ? runKey(command) : command.event.key);
  for (const refusal of threadCommands.refusals) {
    // Keep a label that has already started a run, even if its author has since lost write access or the config has
    // broken. Removing the label would cancel that run.
    if (await findArtifact(repo, requestArtifactName(refusal.event.key), workflow)) continue;
    await postRefusal(repo, thread, refusal);
    await removeLabel(repo, thread, refusal.event.label);
  }

  for (const command of threadCommands.commands) {
    const { kind, event } = command;
    if (await findArtifact(repo, artifactNameFor(command), workflow)) continue;
    const key = runKey(command);
    const savedArtifact =
      kind === "continue"
        ? await findArtifact(repo, savedRunArtifactName({ number, runKey: key }), workflow)
        : undefined;
    const saved = savedArtifact?.expired ? undefined : savedArtifact;
    const found = thread.pull
      ? await pullContent(repo, threadCommands, command, thread.pull)
      : await issueContent(repo, threadCommands, command, saved, eventPayload);
    const now = new Date();
    const reason =
      "reason" in found ? undefined : await obstacle(repo, { ...found, kind, number }, thread, config, now);
    const content = reason === undefined ? found : { reason };
    if ("reason" in content) {
      await upsertThreadComment(
        repo,
        number,
        `run-${kind === "start" ? key : event.key}`,
        refusalComment(event, content.reason),
      );
      for (const { label } of kind === "start" ? command.origin : [event]) await removeLabel(repo, thread, label);
      continue;
    }

    const { base, start, branch, baseBranch, threads, issueBody, linkedIssues, omissions, ...text } = content;
    const origin = command.origin[0] ?? event;
    const runRequest: RunRequest = {
      version: 1,
      kind,
      number,
      eventKey: event.key,
      runKey: key,
      authorisedAt: now.toISOString(),
      requester: origin.by ?? "",
      label: origin.label,
      request: { ...text, labels: acceptedLabels(threadCommands) },
      issueBody,
      linkedIssues,
      omissions,
      recipe: thread.pull ? undefined : namedRecipe(command),
      resumes: saved !== undefined,
      defaultBranch: thread.defaultBranch,
      baseBranch,
      threads,
      outcomesTip: thread.outcomesTip,
      base,
      start,
      branch,
    };
    const ownText = { title: text.title, body: issueBody ?? text.body };
    const plan = thread.pull || saved ? undefined : await planIssue(repo, threadCommands, command, ownText);
    // A comment and a relayed label can start two workflow runs in different concurrency groups. Only one of them
    // succeeds in removing the label, and that one goes on.
    if (kind !== "start" && !(await removeLabel(repo, thread, event.label))) continue;
    const comment = startComment({ ...runRequest, recipe: runRequest.recipe, plan, logUrl });
    const commentError = await upsertThreadComment(repo, number, `run-${key}`, comment).catch(
      (error: unknown) => error,
    );
    return {
      runRequest,
      artifactName: artifactNameFor(command),
      saved,
      config,
      commentError,
    };
  }
  return undefined;
}

/** Why no money should be spent on a request that is otherwise in order. */
async function obstacle(
  repo: Repo,
  request: Parameters<typeof unpublishableReason>[1],
  thread: Thread,
  config: Config,
  now: Date,
): Promise<string | undefined> {
  const cap = await checkMonthlyCap(repo, config, now);
  if ("reason" in cap) return `${cap.reason} Then set the label again.`;
  return request.kind === "review" ? undefined : unpublishableReason(repo, request, thread, config);
}
