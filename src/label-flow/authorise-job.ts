import { configOrDefaults } from "../config/config.ts";
import type { Config } from "../config/schema.ts";
import type { Repo } from "../github/repo.ts";
import { removeLabel } from "../github/thread.ts";
import { type Artifact, findArtifact } from "../github/workflow-runs.ts";
import { sayRefusal } from "./answer-label.ts";
import { labelsFor, planIssue, readCommands } from "./read-commands.ts";
import { refusalComment, startComment } from "./render/run-comment.ts";
import { issueTerms, pullTerms } from "./request-content.ts";
import { type LabelCommand, runKey } from "./rules/commands.ts";
import { namedRecipe } from "./rules/refusals.ts";
import { type RunRequest, requestArtifactName, savedRunArtifactName } from "./rules/run-request.ts";
import type { EventPayload } from "./rules/text-at-label-time.ts";
import { upsertThreadComment } from "./thread-comments.ts";

interface Authorised {
  readonly order: RunRequest;
  /** The name of the artifact that records it as taken up. */
  readonly name: string;
  readonly saved: Artifact | undefined;
  readonly config: Config;
  /** Why the first comment is missing. The label may be gone by then, so the order goes ahead all the same. */
  readonly commentError: unknown;
}

interface AuthoriseOptions {
  /** The path of the workflow that is running. */
  readonly workflow: string;
  readonly logUrl: string;
  readonly witness: EventPayload | undefined;
}

/** The first job: takes up the oldest label that no workflow run has, and freezes what it orders. */
export async function authorise(
  repo: Repo,
  number: number,
  { workflow, logUrl, witness }: AuthoriseOptions,
): Promise<Authorised | undefined> {
  const found = await readCommands(repo, number);
  const { thread, project } = found;
  const nameOf = (wish: LabelCommand): string =>
    requestArtifactName(wish.kind === "start" ? runKey(wish) : wish.event.key);
  for (const refusal of found.refusals) {
    // A label that did start a run stays, even if its setter or the config would no longer do: removing it cancels.
    if (await findArtifact(repo, requestArtifactName(refusal.event.key), workflow)) continue;
    await sayRefusal(repo, thread, refusal);
    await removeLabel(repo, thread, refusal.event.label);
  }

  for (const wish of found.commands) {
    const { kind, event } = wish;
    if (await findArtifact(repo, nameOf(wish), workflow)) continue;
    const key = runKey(wish);
    const kept =
      kind === "continue"
        ? await findArtifact(repo, savedRunArtifactName({ number, runKey: key }), workflow)
        : undefined;
    const saved = kept?.expired ? undefined : kept;
    const terms = thread.pull
      ? await pullTerms(repo, found, wish, thread.pull)
      : await issueTerms(repo, found, wish, saved, witness);
    if ("why" in terms) {
      await upsertThreadComment(
        repo,
        number,
        `run-${kind === "start" ? key : event.key}`,
        refusalComment(event, terms.why),
      );
      for (const { label } of kind === "start" ? wish.origin : [event]) await removeLabel(repo, thread, label);
      continue;
    }

    const { base, start, branch, ...words } = terms;
    const origin = wish.origin[0] ?? event;
    const order: RunRequest = {
      version: 1,
      kind,
      number,
      eventKey: event.key,
      runKey: key,
      requester: origin.by ?? "",
      label: origin.label,
      request: { ...words, labels: labelsFor(found) },
      recipe: thread.pull ? undefined : namedRecipe(wish),
      resumes: saved !== undefined,
      defaultBranch: thread.defaultBranch,
      outcomesTip: thread.outcomesTip,
      base,
      start,
      branch,
    };
    const plan = thread.pull || saved ? undefined : await planIssue(repo, found, wish, words);
    // A comment and a relayed label wake two workflow runs that no concurrency group can join. Only one removes the label.
    if (kind !== "start" && !(await removeLabel(repo, thread, event.label))) continue;
    const comment = startComment({ ...order, recipe: order.recipe, plan, logUrl });
    const commentError = await upsertThreadComment(repo, number, `run-${key}`, comment).catch(
      (error: unknown) => error,
    );
    return { order, name: nameOf(wish), saved, config: configOrDefaults(project.config), commentError };
  }
  return undefined;
}
