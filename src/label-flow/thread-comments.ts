import { isBot } from "../config/accounts.ts";
import { commentMarker, upsertComment } from "../github/comments.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError } from "../github/retry.ts";
import type { Thread } from "../github/thread.ts";
import { readThread } from "../github/thread.ts";
import { withoutSecrets } from "../text/secrets.ts";

// The App and the workflow are two accounts that update the same comment. Nothing is decided from that comment, so any
// bot's comment with the right marker is treated as Swarmgate's.

const botComments = ({ comments }: Thread): Thread["comments"] => comments.filter(({ by }) => by !== null && isBot(by));

/** The comment of the run, or the refusal, that had news last. */
export function latestRunComment(thread: Thread): Thread["comments"][number] | undefined {
  return botComments(thread)
    .filter(({ body }) => body.startsWith("<!-- swarmgate:run-"))
    .sort((a, b) => (a.editedAt ?? a.at) - (b.editedAt ?? b.at))
    .at(-1);
}

/**
 * Creates or replaces the comment on this topic. If GitHub forbids editing another bot's comment, this account
 * writes one of its own.
 */
export async function upsertThreadComment(repo: Repo, number: number, topic: string, text: string): Promise<void> {
  const thread = await readThread(repo, number);
  const comment = { topic, body: withoutSecrets(text), wanted: true };
  await upsertComment(repo, number, botComments(thread), comment).catch((error: unknown) => {
    if (!(error instanceof GitHubError) || error.status !== 403) throw error;
    return upsertComment(
      repo,
      number,
      thread.comments.filter(({ by }) => by === thread.self),
      comment,
    );
  });
}

/** Creates the comment on this topic. An existing one is left alone, since it may already hold later news. */
export async function createThreadCommentOnce(repo: Repo, thread: Thread, topic: string, text: string): Promise<void> {
  const marker = commentMarker(topic);
  const onTopic = (now: Thread): Thread["comments"] => botComments(now).filter(({ body }) => body.startsWith(marker));
  if (onTopic(thread).length > 0) return;
  await upsertComment(repo, thread.number, [], { topic, body: withoutSecrets(text), wanted: true });

  // If two accounts posted at the same time, the later one deletes its own comment.
  const [first, ...later] = onTopic(await readThread(repo, thread.number));
  const own = later.filter(({ by }) => by === thread.self);
  if (first && own.length > 0)
    await upsertComment(repo, thread.number, [first, ...own], {
      topic,
      body: first.body.slice(marker.length + 1),
      wanted: true,
    });
}
