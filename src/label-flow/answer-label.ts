import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { Thread } from "../github/thread.ts";
import { RUN_WORKFLOW } from "../github/workflow-runs.ts";
import { planIssue, type Refusal, readCommands } from "./read-commands.ts";
import { refusalComment, startComment } from "./render/run-comment.ts";
import { runKey } from "./rules/commands.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./rules/hidden-content.ts";
import { namedRecipe } from "./rules/refusals.ts";
import { createThreadCommentOnce } from "./thread-comments.ts";

const NO_WORKFLOW = `agents run in this repository's own workflow, and the default branch has no \`${RUN_WORKFLOW}\`. \`swarmgate init\` writes it.`;

/** Answers a label at once with the plan, or with what is missing. It starts nothing: only the workflow does. */
export async function answerLabel(repo: Repo, number: number): Promise<void> {
  const found = await readCommands(repo, number);
  const { thread, commands: wishes, refusals } = found;
  for (const refusal of refusals) await sayRefusal(repo, thread, refusal);
  if (wishes.length === 0) return;

  const hasWorkflow = (await filesAt(repo, thread.defaultBranch.tip)([RUN_WORKFLOW])).size > 0;
  for (const wish of wishes) {
    if (!hasWorkflow) await sayRefusal(repo, thread, { event: wish.event, why: NO_WORKFLOW });
    if (!hasWorkflow || wish.kind === "continue") continue;
    const text = { title: stripInvisibleCharacters(thread.title), body: stripHiddenContent(thread.body) };
    const isStart = wish.kind === "start";
    const comment = startComment({
      kind: wish.kind,
      requester: wish.event.by ?? "",
      resumes: false,
      recipe: isStart ? namedRecipe(wish) : undefined,
      plan: isStart ? await planIssue(repo, found, wish, text) : undefined,
      logUrl: undefined,
    });
    await createThreadCommentOnce(repo, thread, `run-${runKey(wish)}`, comment);
  }
}

export function sayRefusal(repo: Repo, thread: Thread, { event, why }: Refusal): Promise<void> {
  return createThreadCommentOnce(repo, thread, `run-${event.key}`, refusalComment(event, why));
}
