import { SIZED_RECIPES } from "../../config/sized-recipes.ts";
import { escapeInvisible } from "../../text/terminal.ts";
import type { AssessedCommit, Backtest, Tally } from "../risk/backtest.ts";

const MAX_TITLE = 80;

const ADVICE = [
  "To quiet files that carry no risk, list them under risk.ignore in .github/swarm.yml.",
  "If a risky commit got pair, add its paths under risk.rules. Then run this again.",
];

/** A backtest for a terminal, with the summary last, where it stays in sight. Pass it through `printable`. */
export function renderBacktestText(judgements: readonly AssessedCommit[], { recipes, causes }: Backtest): string {
  const total = judgements.length;
  const shares = SIZED_RECIPES.map(
    (name) => `${name} ${recipes[name]} (${Math.round((100 * recipes[name]) / total)}%)`,
  );
  const raising = causes.filter(({ recipe }) => recipe !== "pair");
  const others = causes.filter(({ recipe }) => recipe === "pair").map(({ name, commits }) => `${name} ${commits}`);
  return [
    judgements.flatMap(commitLines),
    [`${counted(total)}: ${shares.join(", ")}`],
    raising.flatMap(causeLines),
    others.length > 0 ? [`Signals that ask for no recipe: ${others.join(", ")}`] : [],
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

function causeLines({ kind, name, recipe, commits, decisive, examples }: Tally): string[] {
  const subject = { signal: `The ${name} signal`, rule: `The rule for ${name}`, safeguard: "A safeguard" }[kind];
  if (commits === 0) return [`${subject} never fired.`];
  return [
    `${subject} asked for ${recipe} in ${counted(commits)}, and alone decided ${decisive}`,
    ...examples.map((it) => `${String(it.commits).padStart(5)}  ${it.path}, last in ${it.commit.slice(0, 7)}`),
  ];
}

function counted(commits: number): string {
  return `${commits} ${commits === 1 ? "commit" : "commits"}`;
}
