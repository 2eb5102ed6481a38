import { isBot } from "../config/accounts.ts";
import { markerOf, upsertComment } from "../github/comments.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError } from "../github/retry.ts";
import type { Thread } from "../github/thread.ts";
import { readThread } from "../github/thread.ts";
import { withoutSecrets } from "./handover/remove-secrets.ts";

// The App and the workflow are two accounts that share one comment. It is display only, so any bot's counts as ours.

const ofBots = ({ comments }: Thread): Thread["comments"] => comments.filter(({ by }) => by !== null && isBot(by));

/** Writes the topic's comment, whatever it said before. */
export async function upsertThreadComment(repo: Repo, number: number, topic: string, text: string): Promise<void> {
  const thread = await readThread(repo, number);
  const comment = { topic, body: withoutSecrets(text), wanted: true };
  await upsertComment(repo, number, ofBots(thread), comment).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error.status !== 403) throw error;
    return upsertComment(
      repo,
      number,
      thread.comments.filter(({ by }) => by === thread.self),
      comment,
    );
  });
}

/** Starts the topic's comment unless there is one, which may by now say more. */
export async function createThreadCommentOnce(repo: Repo, thread: Thread, topic: string, text: string): Promise<void> {
  const marker = markerOf(topic);
  const onTopic = (now: Thread): Thread["comments"] => ofBots(now).filter(({ body }) => body.startsWith(marker));
  if (onTopic(thread).length > 0) return;
  await upsertComment(repo, thread.number, [], { topic, body: withoutSecrets(text), wanted: true });

  // Of two that raced, the later one withdraws its own.
  const [first, ...later] = onTopic(await readThread(repo, thread.number));
  const own = later.filter(({ by }) => by === thread.self);
  if (first && own.length > 0)
    await upsertComment(repo, thread.number, [first, ...own], {
      topic,
      body: first.body.slice(marker.length + 1),
      wanted: true,
    });
}
