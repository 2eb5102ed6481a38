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

/**
 * The App's immediate reply to a label: the plan, or why nothing can start. It starts no agents; the run workflow does,
 * through the three jobs in jobs/.
 */
export async function answerLabel(repo: Repo, number: number): Promise<void> {
  const threadCommands = await readCommands(repo, number);
  const { thread, commands, refusals } = threadCommands;
  for (const refusal of refusals) await postRefusal(repo, thread, refusal);
  if (commands.length === 0) return;

  const hasWorkflow = (await filesAt(repo, thread.defaultBranch.tip)([RUN_WORKFLOW])).size > 0;
  for (const command of commands) {
    if (!hasWorkflow) await postRefusal(repo, thread, { event: command.event, reason: NO_WORKFLOW });
    if (!hasWorkflow || command.kind === "continue") continue;
    const text = { title: stripInvisibleCharacters(thread.title), body: stripHiddenContent(thread.body) };
    const isStart = command.kind === "start";
    const comment = startComment({
      kind: command.kind,
      requester: command.event.by ?? "",
      resumes: false,
      recipe: isStart ? namedRecipe(command) : undefined,
      plan: isStart ? await planIssue(repo, threadCommands, command, text) : undefined,
      logUrl: undefined,
    });
    await createThreadCommentOnce(repo, thread, `run-${runKey(command)}`, comment);
  }
}

export function postRefusal(repo: Repo, thread: Thread, { event, reason }: Refusal): Promise<void> {
  return createThreadCommentOnce(repo, thread, `run-${event.key}`, refusalComment(event, reason));
}
