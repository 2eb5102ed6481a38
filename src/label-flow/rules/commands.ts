import { isStartLabel, normalizeLabel } from "../../config/labels.ts";
import type { LabelEvent, Thread } from "../../github/thread.ts";
import type { Login, Time } from "../../primitives.ts";

/** Start labels that follow each other this closely were set together, and start one run. */
const TOGETHER_MS = 60_000;
/** An older label is not acted on: the record that it was taken up may have expired. */
const FRESH_MS = 3 * 86_400_000;

const COMMANDS = { "swarm:continue": "continue", "swarm:review": "review", "swarm:fix": "fix" } as const;

type CommandKind = "start" | (typeof COMMANDS)[keyof typeof COMMANDS];

/** What a label that a writer set asks for. */
export interface LabelCommand {
  readonly kind: CommandKind;
  readonly event: LabelEvent;
  /** The labels that began the run, oldest first. For a review or a fix, the event itself. */
  readonly origin: readonly LabelEvent[];
}

export type IsWriter = (login: Login | null) => boolean;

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
function standing(thread: Thread): LabelEvent[] {
  const events = commandEvents(thread);
  return events.filter(
    (event) => event.kind === "labeled" && events.findLast(({ label }) => label === event.label) === event,
  );
}

/** What the labels ask for, oldest first, and the labels that ask in vain because of who set them. */
export function commandsOf(
  thread: Thread,
  mayOrder: IsWriter,
  now: Time,
): { wishes: LabelCommand[]; refused: LabelEvent[] } {
  const live = thread.open ? standing(thread).filter(({ at }) => now - at < FRESH_MS) : [];
  const start = latestStart(thread, mayOrder);
  const wishes = live
    .filter(({ by }) => mayOrder(by))
    .flatMap((event): LabelCommand[] => {
      const kind = commandKindOf(event.label, thread.pull !== null);
      if (kind === "start")
        return start.find((one) => live.includes(one)) === event ? [{ kind, event, origin: start }] : [];
      return kind ? [{ kind, event, origin: kind === "continue" ? start : [event] }] : [];
    });
  return { wishes, refused: live.filter(({ by }) => !mayOrder(by)) };
}

/** The last start label that a writer set, with those set together with it. */
function latestStart(thread: Thread, mayOrder: IsWriter): LabelEvent[] {
  let together: LabelEvent[] = [];
  let parted = false;
  for (const event of commandEvents(thread).filter(({ label }) => isStartLabel(label))) {
    if (event.kind === "unlabeled") parted ||= together.some(({ label }) => label === event.label);
    if (event.kind === "unlabeled" || !mayOrder(event.by)) continue;
    const joins = !parted && event.at - (together[0]?.at ?? -Infinity) <= TOGETHER_MS;
    [together, parted] = [joins ? [...together, event] : [event], false];
  }
  return together;
}

/** Names the run that a wish belongs to, across workflow runs. */
export function runKey({ origin, event }: LabelCommand): string {
  return (origin[0] ?? event).key;
}

/** Why work that began with this label event must end, if it must. */
export function whyCancelled(thread: Thread, eventKey: string): string | undefined {
  if (!thread.open) return `The ${thread.pull ? "pull request" : "issue"} was closed.`;
  const { events } = thread;
  const began = events.findIndex(({ key }) => key === eventKey);
  const set = new Set<string>();
  for (const [at, { kind, label }] of events.entries()) {
    if (thread.pull || !isStartLabel(label)) continue;
    if (kind === "labeled") set.add(label);
    else if (set.delete(label) && set.size === 0 && at > began) return "The start label was removed.";
  }
  return undefined;
}
