import type { ChangedFile } from "../../change/change.ts";
import { parseDiff } from "../../change/parse-diff.ts";
import { highestRecipe, SIZED_RECIPES } from "../../config/sized-recipes.ts";
import { assessRisk } from "../../plan/risk/assess.ts";
import { altersTests } from "../rules/edits.ts";
import { withScripts } from "../rules/test-parts.ts";
import type { Run } from "../run.ts";

export async function changedFiles({ repository, state }: Run, from: string): Promise<ChangedFile[]> {
  return from === state.head ? [] : parseDiff(await repository.patch({ from, commit: state.head }), "the run's diff");
}

/** Reads the real diff. Its signals bring in the conditional roles, and may promote a sized recipe. */
export async function reassess(run: Run): Promise<void> {
  const { state, config, repository } = run;
  const files = await changedFiles(run, state.base);
  if (files.length === 0) return;
  const { recipe, reasons, risk } = assessRisk({ ...state.request, kind: "diff", files, truncated: false }, config);
  state.signals = [...new Set([...state.signals, ...risk.signals.map(({ id }) => id)])];

  const current = SIZED_RECIPES.find((name) => name === state.recipe);
  if (current && highestRecipe([current, recipe]) !== current) {
    const reason = reasons[0] ?? "";
    state.promotions.push({ from: current, to: recipe, reason });
    state.recipe = recipe;
    run.progress.note(`Promoted from ${current} to ${recipe}. ${reason}`);
  }

  const [manifest = ""] = await repository.read([`${state.start}:package.json`]);
  const commands = withScripts(Object.values(config.run.verify).filter(Boolean), manifest);
  state.changedTests = (await repository.edits({ from: state.start, commit: state.head }))
    .filter((edit) => altersTests(edit, commands))
    .map(({ path }) => path);
  run.save();
}
