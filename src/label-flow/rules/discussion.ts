import { isBot } from "../../config/accounts.ts";
import type { Comment } from "../../github/thread.ts";
import type { Login, Time } from "../../primitives.ts";
import type { HasWriteAccess } from "./commands.ts";
import { commentCommandOf } from "./comment-commands.ts";
import { stripHiddenContent } from "./hidden-content.ts";

// What agents get beside an issue's own text: its comments, and the issues that it links to.

/** Each commenter costs one request to look up, so a very long thread is read only from its end. */
const MAX_COMMENTS = 100;
const MAX_DISCUSSION_CHARACTERS = 40_000;
const MAX_COMMENT_CHARACTERS = 20_000;
const MAX_LINKED_CHARACTERS = 8000;

/** A piece of the request, and the line that says who wrote it. */
export interface Passage {
  readonly heading: string;
  readonly text: string;
}

/** The comments that stood there at the label, without Swarmgate's own and without `/swarm` commands. */
export function commentsBefore(
  comments: readonly Comment[],
  labelledAt: Time,
): { latest: Comment[]; olderCount: number } {
  const isOwn = ({ by, body }: Comment): boolean => by !== null && isBot(by) && body.startsWith("<!-- swarmgate:");
  const all = comments.filter(
    (comment) => comment.at <= labelledAt && !isOwn(comment) && commentCommandOf(comment.body) === undefined,
  );
  return { latest: all.slice(-MAX_COMMENTS), olderCount: Math.max(0, all.length - MAX_COMMENTS) };
}

/** The comments of writers and of the author, oldest first, and a sentence for each kind that is left out. */
export function discussionAtLabelTime(
  { latest, olderCount }: ReturnType<typeof commentsBefore>,
  author: Login | null,
  hasWriteAccess: HasWriteAccess,
  labelledAt: Time,
): { passages: Passage[]; omissions: string[] } {
  const admitted = latest.filter(({ by }) => hasWriteAccess(by) || (by !== null && by === author));
  const unedited = admitted.filter(({ editedAt }) => (editedAt ?? 0) < labelledAt);
  const cleaned = unedited
    .map(({ by, body }) => ({ by, text: cut(stripHiddenContent(body), MAX_COMMENT_CHARACTERS) }))
    .filter(({ text }) => text !== "");

  // Writers' comments get room first, so that a reporter's long logs cannot push out a writer's correction.
  const byPriority = cleaned.toReversed().sort((a, b) => Number(hasWriteAccess(b.by)) - Number(hasWriteAccess(a.by)));
  let room = MAX_DISCUSSION_CHARACTERS;
  const fitting = byPriority.filter(({ text }) => {
    if (text.length > room) return false;
    room -= text.length;
    return true;
  });

  const leftOut = (number: number, why: string): string[] =>
    number === 0 ? [] : [`The agents did not get ${number} ${number === 1 ? "comment" : "comments"} ${why}.`];
  return {
    passages: cleaned
      .filter((comment) => fitting.includes(comment))
      .map(({ by, text }) => ({ heading: `Comment by ${describeAccount(by, author, hasWriteAccess)}`, text })),
    omissions: [
      ...leftOut(latest.length - admitted.length, "by people other than writers and the issue's author"),
      ...leftOut(admitted.length - unedited.length, "edited after the label"),
      ...leftOut(olderCount + cleaned.length - fitting.length, "past the limit on the discussion's size"),
    ],
  };
}

export function describeAccount(login: Login | null, author: Login | null, hasWriteAccess: HasWriteAccess): string {
  const standing = hasWriteAccess(login) ? "a writer" : "not a writer";
  return `${login ?? "a deleted account"} (${login === author ? "opened the issue, " : ""}${standing})`;
}

export function linkedPassage(number: number, by: Login, title: string, body: string): Passage {
  return {
    heading: `Linked issue #${number} by ${by} (a writer), as background`,
    text: cut(`${title}\n\n${body}`.trim(), MAX_LINKED_CHARACTERS),
  };
}

/** The numbers in `#12`, `GH-12`, `owner/repo#12` and an issue's address, where they mean this repository. */
export function referencedNumbers(text: string, fullName: string): number[] {
  const reference =
    /(?<![\w&/.-])(?:GH-|#|([\w.-]+\/[\w.-]+)#|https?:\/\/[\w.:-]+\/([\w.-]+\/[\w.-]+)\/issues\/)([1-9]\d{0,8})\b/gi;
  // GitHub links nothing in code, where `#1` is more often a frame of a stack trace.
  const outsideCode = text.replace(/```[\s\S]*?(?:```|$)|`[^`\n]*`/g, " ");
  const numbers = [...outsideCode.matchAll(reference)]
    .filter(([, named, inAddress]) => (named ?? inAddress ?? fullName).toLowerCase() === fullName.toLowerCase())
    .map(([, , , number]) => Number(number));
  return [...new Set(numbers)];
}

/** Every line that people wrote is quoted, so that nobody's text can pass for a heading and claim to be a writer's. */
export function joinPassages(passages: readonly Passage[]): string {
  return passages.map(({ heading, text }) => `${heading}:\n${text.replace(/^/gm, "> ")}`).join("\n\n");
}

function cut(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit).replace(/\p{Cs}$/u, "")}\n[The rest is cut for length.]`;
}
