import type { Comment, LabelEvent, Thread } from "../../github/thread.ts";
import type { Login, Time } from "../../primitives.ts";
import { commandEvents, type IsWriter } from "./commands.ts";
import { stripHiddenContent, stripInvisibleCharacters } from "./hidden-content.ts";

// Agents get only the words that stood when a writer set the label.

const MAX_WORDS_CHARACTERS = 100_000;

/** What a label event's own payload says. */
export interface EventPayload {
  readonly label: string;
  readonly by: Login;
  readonly title: string;
  readonly body: string;
}

/** The issue's text as it stood at these label events. Undefined if it has changed since and nothing shows what it was. */
export function textAtLabelTime(
  thread: Thread,
  origin: readonly LabelEvent[],
  witness?: EventPayload,
): { title: string; body: string } | undefined {
  const isUnchanged = thread.editedAt === null || origin.some(({ at }) => (thread.editedAt ?? 0) < at);
  const text = isUnchanged
    ? thread
    : origin.some(({ label, by }) => label === witness?.label && by === witness.by)
      ? witness
      : undefined;
  return text && { title: stripInvisibleCharacters(text.title), body: stripHiddenContent(text.body) };
}

/**
 * What writers have said since the run was saved, or else since it began. An earlier `swarm:continue` whose job was lost
 * uses up no comment, or the next one would approve the very plan that the comment corrects.
 * Undefined if all that they said was edited after a label, since the label then means neither "correct" nor "approve".
 */
export function notesAtLabelTime(
  thread: Thread,
  mayOrder: IsWriter,
  since: Time,
  event: LabelEvent,
): string[] | undefined {
  const labels = commandEvents(thread).filter(({ kind, by }) => kind === "labeled" && mayOrder(by));
  const said = thread.comments.filter(({ by, at }) => mayOrder(by) && since < at && at <= event.at);
  // The gate takes the first label after a comment as the one that ordered it, so that label freezes it.
  const frozen = said.filter(({ at, editedAt }) => (editedAt ?? 0) < (labels.find((one) => one.at >= at) ?? event).at);
  const notes = commentsAtLabelTime(frozen, mayOrder, since, event);
  return notes.length === 0 && frozen.length < said.length ? undefined : notes;
}

/** What writers said after `since` and up to the label, unless it was edited later. Of too much, the latest is kept. */
export function commentsAtLabelTime(
  remarks: readonly Comment[],
  mayOrder: IsWriter,
  since: Time,
  { at }: LabelEvent,
): string[] {
  let room = MAX_WORDS_CHARACTERS;
  return remarks
    .filter((remark) => mayOrder(remark.by) && since < remark.at && remark.at <= at && (remark.editedAt ?? 0) < at)
    .map(({ by, body, place }) => ({ heading: `${by}${place ? ` on ${place}` : ""}`, text: stripHiddenContent(body) }))
    .filter(({ text }) => text !== "" && !/^\/swarm\b/i.test(text))
    .map(({ heading, text }) => `${heading}:\n${text}`)
    .reverse()
    .filter((words) => {
      room -= words.length;
      return room >= 0;
    })
    .reverse();
}
