import type { Comment, LabelEvent, Thread } from "../../github/thread.ts";
import type { Login, Time } from "../../primitives.ts";
import { commandEvents, type HasWriteAccess } from "./commands.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./hidden-content.ts";

// Agents get only the text that the writer could read when setting the label. Later edits never reach them.

const MAX_COMMENT_CHARACTERS = 100_000;

/** The issue as the webhook payload of a label event shows it, which is its text at that moment. */
export interface EventPayload {
  readonly label: string;
  readonly by: Login;
  readonly title: string;
  readonly body: string;
}

/**
 * The issue's text at the time of these label events. Undefined if it was edited since and no payload has the old text.
 */
export function textAtLabelTime(
  thread: Thread,
  origin: readonly LabelEvent[],
  eventPayload?: EventPayload,
): { title: string; body: string } | undefined {
  const isUnchanged = thread.editedAt === null || origin.some(({ at }) => (thread.editedAt ?? 0) < at);
  const text = isUnchanged
    ? thread
    : origin.some(({ label, by }) => label === eventPayload?.label && by === eventPayload.by)
      ? eventPayload
      : undefined;
  return text && { title: stripInvisibleCharacters(text.title), body: stripHiddenContent(text.body) };
}

/**
 * The comments that writers made since the run was saved, or else since it began. They still count after an earlier
 * `swarm:continue` whose job was lost; otherwise the next label would approve the very plan that they correct.
 * Undefined if every such comment was edited after a label, since this label then neither corrects nor approves.
 */
export function notesAtLabelTime(
  thread: Thread,
  hasWriteAccess: HasWriteAccess,
  since: Time,
  event: LabelEvent,
): string[] | undefined {
  const labels = commandEvents(thread).filter(({ kind, by }) => kind === "labeled" && hasWriteAccess(by));
  const written = thread.comments.filter(({ by, at }) => hasWriteAccess(by) && since < at && at <= event.at);
  // The gate holds whoever set the first label after a comment responsible for it. That person never saw a later edit,
  // so a comment that was edited after that label is left out.
  const unedited = written.filter(
    ({ at, editedAt }) => (editedAt ?? 0) < (labels.find((one) => one.at >= at) ?? event).at,
  );
  const notes = commentsAtLabelTime(unedited, hasWriteAccess, since, event);
  return notes.length === 0 && unedited.length < written.length ? undefined : notes;
}

/**
 * Writers' comments between `since` and the label, except those edited after it. Over the size limit, the latest are
 * kept.
 */
export function commentsAtLabelTime(
  comments: readonly Comment[],
  hasWriteAccess: HasWriteAccess,
  since: Time,
  { at }: LabelEvent,
): string[] {
  let charactersLeft = MAX_COMMENT_CHARACTERS;
  return comments
    .filter(
      (comment) => hasWriteAccess(comment.by) && since < comment.at && comment.at <= at && (comment.editedAt ?? 0) < at,
    )
    .map(({ by, body, place }) => ({ heading: `${by}${place ? ` on ${place}` : ""}`, text: stripHiddenContent(body) }))
    .filter(({ text }) => text !== "" && !/^\/swarm\b/i.test(text))
    .map(({ heading, text }) => `${heading}:\n${text}`)
    .reverse()
    .filter((entry) => {
      charactersLeft -= entry.length;
      return charactersLeft >= 0;
    })
    .reverse();
}
