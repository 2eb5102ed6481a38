// One measure for bench/plan.mjs, printed as JSON.
import { readFileSync } from "node:fs";
import { parseDiff } from "../src/change/parse-diff.ts";
import { makePlan } from "../src/plan/plan.ts";
import { renderPlanComment } from "../src/plan/render/comment.ts";
import { loadProject } from "../src/project/project.ts";
import { catchInputError } from "../src/text/input-error.ts";
import { hostileChanges, hostileTexts, patternsRunBy } from "./plan-hostile.mjs";

const { config, roster } = await loadProject(async () => new Map());

/** From a diff's text to the comment. */
function plan({ diff, title = "Rework orders", body = "" }) {
  const files = parseDiff(diff, "the diff");
  const change = { kind: files.length > 0 ? "diff" : "issue", title, body, labels: [], files, truncated: false };
  renderPlanComment(makePlan(change, config.value, roster));
  return files;
}

/** A case that was refused by mistake would look fast, and measure nothing. */
function attempt(input) {
  return input.refused ? catchInputError(() => plan(input)) : plan(input);
}

function timed(work) {
  const [start, used] = [performance.now(), process.cpuUsage()];
  const result = work();
  const { user, system } = process.cpuUsage(used);
  return { result, wall: performance.now() - start, cpu: (user + system) / 1000 };
}

/** Other work on the machine only ever adds time. */
function best(runs) {
  return { wall: Math.min(...runs.map(({ wall }) => wall)), cpu: Math.min(...runs.map(({ cpu }) => cpu)) };
}

const repeat = (times, work) => Array.from({ length: times }, () => ({ ...timed(work), result: undefined }));

const MEASURES = {
  once(diff) {
    const { result: files, wall, cpu } = timed(() => plan({ diff }));
    const lines = files.reduce((sum, file) => sum + file.additions + file.deletions, 0);
    return { wall, cpu, files: files.length, lines, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 };
  },

  // Alternates ten small plans with one large one, so that both see the same machine load and their own garbage
  // collection.
  growth(small, large) {
    const works = [() => repeat(10, () => plan({ diff: small })), () => plan({ diff: large })];
    const rounds = Array.from({ length: 7 }, () => works.flatMap((work) => repeat(1, work)));
    const [ten, one] = [0, 1].map((side) => best(rounds.map((round) => round[side])));
    return { wall: (10 * one.wall) / ten.wall, cpu: (10 * one.cpu) / ten.cpu, large: one };
  },

  hostile() {
    const cost = (input) => best(repeat(3, () => attempt(input))).cpu;
    const [small, large] = [hostileChanges(20_000), hostileChanges(200_000)];
    const cases = Object.keys(large).map((name) => {
      const cpu = cost(large[name]);
      // Under a few milliseconds the ratio is noise.
      return { name, cpu, growth: cpu / Math.max(cost(small[name]), 5) };
    });
    return { cases: cases.length, worst: cases.sort((a, b) => b.growth - a.growth)[0] };
  },

  // Times each pattern that a plan runs, on text made from its own words and as long as the longest text that it was
  // given.
  patterns(diff) {
    const inputs = [{ diff }, ...Object.values(hostileChanges(20_000))];
    const costs = patternsRunBy(() => inputs.map(attempt)).map(({ pattern, longest }) => {
      const length = Math.max(longest, 400);
      const cost = (text, runs) => best(repeat(runs, () => text.match(pattern))).wall;
      const suspects = hostileTexts(pattern, Math.min(length, 20_000)).map((text) => ({ text, ms: cost(text, 1) }));
      const worst = suspects.sort((a, b) => b.ms - a.ms).slice(0, 5);
      const micros = Math.max(...worst.map(({ text }) => (1000 * cost(text, 5)) / text.length));
      return { source: pattern.source, micros, longest };
    });
    return costs.sort((a, b) => b.micros - a.micros);
  },
};

const [name, ...paths] = process.argv.slice(2);
console.log(JSON.stringify(MEASURES[name](...paths.map((path) => readFileSync(path, "utf8")))));
