import { verdictOn } from "../world/helpers.ts";
import { editsTurnGreen } from "./author-edits.ts";
import { followToGreen, Stuck } from "./follow.ts";
import { Involvement } from "./involvement.ts";
import { expectedResult } from "./oracle.ts";
import { play, replay } from "./play.ts";

/** Plays the histories with seeds from `first` on. Returns the log of each fault, and how often each thing happened. */
export function runHistories(first: number, histories: number) {
  const faults = { wrongGreens: [], wrongBlocks: [], greenByEdit: [], deadEnds: [] };
  const counts = new Map<string, number>();
  const count = (name) => counts.set(name, (counts.get(name) ?? 0) + 1);

  for (let seed = first; seed < first + histories; seed++) {
    const greens: boolean[] = [];
    for (const { pr, step, complete, log } of play(seed)) {
      const verdict = verdictOn(pr);
      const green = verdict.state === "success";
      const { mayPass, mustPass, refusals } = expectedResult(pr);
      if (green && !mayPass) faults.wrongGreens.push([...log, [...refusals].join(", ")]);
      if (!green && mustPass && complete) faults.wrongBlocks.push([...log, verdict.title]);
      for (const name of ["verdicts", step, ...(mayPass ? [] : refusals)]) count(name);
      if (mayPass !== mustPass) count("left open");
      if (green) count(complete ? `green after: ${step}` : "green on incomplete facts");
      if (verdict.title.startsWith("Cannot be met")) count("cannot be met");
      greens.push(green);
    }
    if (greens.at(-1)) count("ended green");
    const blocked = [...greens.keys()].filter((index) => !greens[index]);
    if (blocked.length === 0) continue;

    // The last blocked state has the most approvals, so an edit is most likely to tip it.
    const edited = replay(seed, blocked.at(-1));
    const insiders = [edited.pr.author, ...new Involvement(edited.pr, false).requesters];
    if (editsTurnGreen(edited.pr, insiders, count)) faults.greenByEdit.push(edited.log);

    const followed = replay(seed, blocked[seed % blocked.length]);
    count("followed");
    try {
      followToGreen(followed.pr, count);
    } catch (error) {
      if (!(error instanceof Stuck)) throw error;
      faults.deadEnds.push([...followed.log, error.message]);
    }
  }
  return { faults, counts };
}
