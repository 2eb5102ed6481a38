import { createLogUpdate } from "log-update";
import { escapeInvisible, printable } from "../text/terminal.ts";
import type { Progress, Run } from "./run.ts";
import { spendCells } from "./summary/wording.ts";

const MAX_LINE = 300;
const REMINDER_MS = 60_000;

interface Activity {
  readonly activity: string;
  readonly began: number;
}

const lineOf = (text: string): string => printable(escapeInvisible(text).slice(0, MAX_LINE));
const secondsSince = (time: number): string => `${Math.round((performance.now() - time) / 1000)} s`;

/** Where a run stands, such as `Wave I; at work: 2 × implementer; spent: 1,200 tokens, $0.01`. */
export function statusLine({ state, agents }: Pick<Run, "state" | "agents">): string {
  const all = [...agents];
  const wave = state.waves.find(({ status }) => status === "pending" || status === "failed");
  const roles = (waiting: boolean): string => {
    const names = all.filter(({ isWaiting }) => isWaiting === waiting).map(({ role }) => role);
    const counted = (name: string): string => {
      const { length } = names.filter((other) => other === name);
      return length > 1 ? `${length} × ${name}` : name;
    };
    return [...new Set(names)].map(counted).join(", ");
  };
  const [tokens, cost] = spendCells(state.spent.total);
  return [
    wave && all.some(({ isInWave }) => isInWave) && `Wave ${wave.id}`,
    roles(false) && `at work: ${roles(false)}`,
    roles(true) && `waiting for the provider: ${roles(true)}`,
    `spent: ${tokens} tokens, ${cost}`,
  ]
    .filter(Boolean)
    .join("; ");
}

/** A line for each start, end and change of status, as a log needs. Long work is listed again every minute. */
export function plainProgress(stream: NodeJS.WritableStream): Progress {
  const note = (text: string): void => void stream.write(`${lineOf(text)}\n`);
  const active = new Set<Activity>();
  let status = "";
  let printed = "";
  let ticker: NodeJS.Timeout | undefined;
  const noteStatus = (): void => {
    printed = status;
    note(`  status ${status}`);
  };
  const remind = (): void => {
    if (status) noteStatus();
    for (const { activity, began } of active) note(`  still  ${timed(activity, began)}`);
  };
  return {
    note,
    begin(activity) {
      const entry = { activity, began: performance.now() };
      if (active.size === 0) ticker = setInterval(remind, REMINDER_MS).unref();
      active.add(entry);
      note(`  start  ${activity}`);
      return (outcome) => {
        active.delete(entry);
        if (active.size === 0) clearInterval(ticker);
        note(endLine(activity, outcome, entry.began));
      };
    },
    status(text) {
      status = text;
      if (text !== printed) noteStatus();
    },
    spend(text) {
      status = text;
    },
  };
}

/** What is at work stays at the bottom of the terminal, with its time; what has ended scrolls up. */
export function liveProgress(stream: NodeJS.WriteStream): Progress {
  const screen = createLogUpdate(stream, { showCursor: true });
  const active = new Set<Activity>();
  let status = "";
  let ticker: NodeJS.Timeout | undefined;
  const draw = (): void => {
    clearTimeout(ticker);
    if (active.size === 0) return;
    const lines = [...active].map(({ activity, began }) => `  ${secondsSince(began).padStart(5)}  ${activity}`);
    screen([...lines, ...(status ? [`  ${status}`] : [])].map(lineOf).join("\n"));
    ticker = setTimeout(draw, 1000).unref();
  };
  const note = (text: string): void => {
    screen.clear();
    stream.write(`${lineOf(text)}\n`);
    draw();
  };
  return {
    note,
    begin(activity) {
      const entry = { activity, began: performance.now() };
      active.add(entry);
      draw();
      return (outcome) => {
        active.delete(entry);
        note(endLine(activity, outcome, entry.began));
      };
    },
    status(text) {
      status = text;
      draw();
    },
    // The next tick draws it.
    spend(text) {
      status = text;
    },
  };
}

function timed(activity: string, began: number): string {
  return `${activity.slice(0, 120)} (${secondsSince(began)})`;
}

function endLine(activity: string, outcome: string, began: number): string {
  const what = timed(activity, began);
  return outcome === "done" ? `  done   ${what}` : `  not ok ${what}: ${outcome}`;
}
