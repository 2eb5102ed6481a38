import { createLogUpdate } from "log-update";
import { escapeInvisible, printable } from "../text/terminal.ts";
import type { Progress } from "./run.ts";

const MAX_LINE = 300;

const lineOf = (text: string): string => printable(escapeInvisible(text).slice(0, MAX_LINE));
const secondsSince = (time: number): string => `${Math.round((performance.now() - time) / 1000)} s`;

/** A line for each start and end, as a log needs. */
export function plainProgress(stream: NodeJS.WritableStream): Progress {
  const note = (text: string): void => void stream.write(`${lineOf(text)}\n`);
  return {
    note,
    begin(activity) {
      const began = performance.now();
      note(`  start  ${activity}`);
      return (outcome) => note(endLine(activity, outcome, began));
    },
  };
}

/** What is at work stays at the bottom of the terminal, with its time; what has ended scrolls up. */
export function liveProgress(stream: NodeJS.WriteStream): Progress {
  const screen = createLogUpdate(stream, { showCursor: true });
  const active = new Set<{ activity: string; began: number }>();
  let ticker: NodeJS.Timeout | undefined;
  const draw = (): void => {
    clearTimeout(ticker);
    if (active.size === 0) return;
    screen(
      [...active].map(({ activity, began }) => lineOf(`  ${secondsSince(began).padStart(5)}  ${activity}`)).join("\n"),
    );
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
  };
}

function endLine(activity: string, outcome: string, began: number): string {
  const what = `${activity.slice(0, 120)} (${secondsSince(began)})`;
  return outcome === "done" ? `  done   ${what}` : `  not ok ${what}: ${outcome}`;
}
