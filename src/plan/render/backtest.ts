import { SIZED_RECIPES } from "../../config/sized-recipes.ts";
import { escapeInvisible } from "../../text/terminal.ts";
import type { AssessedCommit, Backtest, CauseSummary } from "../risk/backtest.ts";

const MAX_TITLE = 80;

const ADVICE = [
  "To quiet files that carry no risk, list them under risk.ignore in .github/swarm.yml.",
  "If a risky commit got pair, add its paths under risk.rules. Then run this again.",
];

/**
 * Renders a backtest for a terminal. The summary comes last, so that it stays on screen. Pass the result through
 * `printable`.
 */
export function renderBacktestText(assessed: readonly AssessedCommit[], { recipes, causes }: Backtest): string {
  const total = assessed.length;
  const shares = SIZED_RECIPES.map(
    (name) => `${name} ${recipes[name]} (${Math.round((100 * recipes[name]) / total)}%)`,
  );
  const raisingRecipe = causes.filter(({ recipe }) => recipe !== "pair");
  const others = causes.filter(({ recipe }) => recipe === "pair").map(({ name, commits }) => `${name} ${commits}`);
  return [
    ["Each commit, with its recipe and its risk out of 100:", ...assessed.flatMap(commitLines)],
    [`${countCommits(total)}: ${shares.join(", ")}`],
    raisingRecipe.flatMap(causeLines),
    others.length > 0 ? [`Also seen, but never a reason for a larger recipe: ${others.join(", ")}`] : [],
    ADVICE,
  ]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(escapeInvisible).join("\n"))
    .join("\n\n");
}

function commitLines({ commit, recipe, score, title, reasons }: AssessedCommit): string[] {
  const lead = `${commit.slice(0, 7)}  ${recipe} ${String(score).padStart(3)}  `;
  const line = lead + (title.length > MAX_TITLE ? `${title.slice(0, MAX_TITLE - 1)}…` : title);
  return recipe === "pair" ? [line] : [line, `${" ".repeat(lead.length)}${reasons[0]}`];
}

function causeLines({ kind, name, recipe, commits, decisive, examples }: CauseSummary): string[] {
  const subject = { signal: `The ${name} signal`, rule: `The rule for ${name}`, safeguard: "A safeguard" }[kind];
  if (commits === 0) return [`${subject} never fired.`];
  return [
    `${subject} asked for ${recipe} in ${countCommits(commits)}, and was the only reason in ${decisive}`,
    ...examples.map((it) => `${String(it.commits).padStart(5)}  ${it.path}, last in ${it.commit.slice(0, 7)}`),
  ];
}

function countCommits(commits: number): string {
  return `${commits} ${commits === 1 ? "commit" : "commits"}`;
}
