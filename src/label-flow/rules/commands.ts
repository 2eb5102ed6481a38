import { isStartLabel, normalizeLabel } from "../../config/labels.ts";
import type { LabelEvent, Thread } from "../../github/thread.ts";
import type { Login, Time } from "../../primitives.ts";

/** Start labels that follow each other this closely were set together, and start one run. */
const SAME_RUN_WINDOW_MS = 60_000;
/** An older label is ignored, because the artifact that records it as handled may have expired. */
const MAX_LABEL_AGE_MS = 3 * 86_400_000;

const COMMANDS = { "swarm:continue": "continue", "swarm:review": "review", "swarm:fix": "fix" } as const;

type CommandKind = "start" | (typeof COMMANDS)[keyof typeof COMMANDS];

/** What a label that a writer set asks for. */
export interface LabelCommand {
  readonly kind: CommandKind;
  readonly event: LabelEvent;
  /** The labels that began the run, oldest first. For a review or a fix, the event itself. */
  readonly origin: readonly LabelEvent[];
}

export type HasWriteAccess = (login: Login | null) => boolean;

/** What a label asks of agents on an issue or on a pull request, if anything. */
export function commandKindOf(label: string, isPull: boolean): CommandKind | undefined {
  const name = normalizeLabel(label);
  const command = Object.entries(COMMANDS).find(([known]) => known === name)?.[1];
  if (isPull) return command === "continue" ? undefined : command;
  return isStartLabel(name) ? "start" : command === "continue" ? command : undefined;
}

export function commandEvents({ events, pull }: Thread): LabelEvent[] {
  return events.filter(({ label }) => commandKindOf(label, pull !== null) !== undefined);
}

/** The events that set the labels which are still there. */
function currentLabelEvents(thread: Thread): LabelEvent[] {
  const events = commandEvents(thread);
  return events.filter(
    (event) => event.kind === "labeled" && events.findLast(({ label }) => label === event.label) === event,
  );
}

/** The commands in the current labels, oldest first, and the labels refused because a non-writer set them. */
export function pendingCommands(
  thread: Thread,
  hasWriteAccess: HasWriteAccess,
  now: Time,
): { commands: LabelCommand[]; refused: LabelEvent[] } {
  const recent = thread.open ? currentLabelEvents(thread).filter(({ at }) => now - at < MAX_LABEL_AGE_MS) : [];
  const start = latestStartEvents(thread, hasWriteAccess);
  const commands = recent
    .filter(({ by }) => hasWriteAccess(by))
    .flatMap((event): LabelCommand[] => {
      const kind = commandKindOf(event.label, thread.pull !== null);
      if (kind === "start")
        return start.find((one) => recent.includes(one)) === event ? [{ kind, event, origin: start }] : [];
      return kind ? [{ kind, event, origin: kind === "continue" ? start : [event] }] : [];
    });
  return { commands, refused: recent.filter(({ by }) => !hasWriteAccess(by)) };
}

/** The last start label that a writer set, with those set together with it. */
function latestStartEvents(thread: Thread, hasWriteAccess: HasWriteAccess): LabelEvent[] {
  let group: LabelEvent[] = [];
  let wasRemoved = false;
  for (const event of commandEvents(thread).filter(({ label }) => isStartLabel(label))) {
    if (event.kind === "unlabeled") wasRemoved ||= group.some(({ label }) => label === event.label);
    if (event.kind === "unlabeled" || !hasWriteAccess(event.by)) continue;
    const joins = !wasRemoved && event.at - (group[0]?.at ?? -Infinity) <= SAME_RUN_WINDOW_MS;
    [group, wasRemoved] = [joins ? [...group, event] : [event], false];
  }
  return group;
}

/** Identifies the run that a command belongs to. It stays the same when a later workflow run continues that run. */
export function runKey({ origin, event }: LabelCommand): string {
  return (origin[0] ?? event).key;
}

/** Why the work that this label event started is cancelled. Undefined if it may go on. */
export function cancellationReason(thread: Thread, eventKey: string): string | undefined {
  if (!thread.open) return `The ${thread.pull ? "pull request" : "issue"} was closed.`;
  const { events } = thread;
  const startIndex = events.findIndex(({ key }) => key === eventKey);
  const startLabels = new Set<string>();
  for (const [at, { kind, label }] of events.entries()) {
    if (thread.pull || !isStartLabel(label)) continue;
    if (kind === "labeled") startLabels.add(label);
    else if (startLabels.delete(label) && startLabels.size === 0 && at > startIndex)
      return "The start label was removed.";
  }
  return undefined;
}
