import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import { RUN_WORKFLOW } from "../github/workflow-runs.ts";
import { namedRecipe } from "../orders/obstacles.ts";
import { seenText, seenTitle } from "../orders/seen-text.ts";
import type { Thread } from "../orders/thread.ts";
import { runKey } from "../orders/wishes.ts";
import { refusalComment, startComment } from "../publish/run-comment.ts";
import { planIssue, type Refusal, readWishes } from "./read-wishes.ts";
import { sayOnce } from "./thread-comments.ts";

const NO_WORKFLOW = `agents run in this repository's own workflow, and the default branch has no \`${RUN_WORKFLOW}\`. \`swarmgate init\` writes it.`;

/** Answers a label at once with the plan, or with what is missing. It starts nothing: only the workflow does. */
export async function answerLabel(repo: Repo, number: number): Promise<void> {
  const found = await readWishes(repo, number);
  const { thread, wishes, refusals } = found;
  for (const refusal of refusals) await sayRefusal(repo, thread, refusal);
  if (wishes.length === 0) return;

  const hasWorkflow = (await filesAt(repo, thread.defaultBranch.tip)([RUN_WORKFLOW])).size > 0;
  for (const wish of wishes) {
    if (!hasWorkflow) await sayRefusal(repo, thread, { event: wish.event, why: NO_WORKFLOW });
    if (!hasWorkflow || wish.kind === "continue") continue;
    const text = { title: seenTitle(thread.title), body: seenText(thread.body) };
    const isStart = wish.kind === "start";
    const comment = startComment({
      kind: wish.kind,
      requester: wish.event.by ?? "",
      resumes: false,
      recipe: isStart ? namedRecipe(wish) : undefined,
      plan: isStart ? await planIssue(repo, found, wish, text) : undefined,
      logUrl: undefined,
    });
    await sayOnce(repo, thread, `run-${runKey(wish)}`, comment);
  }
}

export function sayRefusal(repo: Repo, thread: Thread, { event, why }: Refusal): Promise<void> {
  return sayOnce(repo, thread, `run-${event.key}`, refusalComment(event, why));
}
