import type { LabelEvent, Thread } from "../../github/thread.ts";
import type { Time } from "../../primitives.ts";
import type { LabelCommand } from "./commands.ts";

/** Labels that are chosen together reach the timeline in any order, and not always in the same second. */
const SET_TOGETHER_MS = 2000;

/** The events that set the `base:` labels which the issue had at that time. */
function baseLabelsAt({ events }: Pick<Thread, "events">, time: Time): LabelEvent[] {
  const past = events.filter(({ label, at }) => label.startsWith("base:") && at <= time);
  return past.filter(
    (event) => event.kind === "labeled" && past.findLast(({ label }) => label === event.label) === event,
  );
}

/**
 * The `base:` label of a run, if it has one. It is the one that the issue had at the start label, so a later change of
 * labels cannot move work that was built on one branch to another.
 */
export function baseLabelOf(
  thread: Pick<Thread, "events">,
  { kind, origin, event }: LabelCommand,
): { readonly event: LabelEvent; readonly branch: string } | { readonly reason: string } | undefined {
  const atStart = baseLabelsAt(thread, (origin[0] ?? event).at + SET_TOGETHER_MS);
  const names = (events: LabelEvent[]): string => events.map(({ spelling }) => `\`${spelling}\``).join(", ");
  if (kind === "start" && names(baseLabelsAt(thread, Infinity)) !== names(atStart))
    return { reason: "a `base:` label was changed after the start label was set. Set the start label again." };
  const [only, ...others] = atStart;
  if (others.length > 0)
    return { reason: `${names(atStart)} each name a base. Leave one of them, then set the start label again.` };
  return only && { event: only, branch: only.spelling.slice(only.spelling.indexOf(":") + 1).trim() };
}
