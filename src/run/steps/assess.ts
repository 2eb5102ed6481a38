import { parseDiff } from "../../change/parse-diff.ts";
import { highestRecipe, SIZED_RECIPES } from "../../config/sized-recipes.ts";
import { assessRisk } from "../../plan/risk/assess.ts";
import { ownRequest, ownStart } from "../rules/own-work.ts";
import { isTestFile } from "../rules/test-parts.ts";
import { addRemark, type Run } from "../run.ts";

/** Reads the real diff. Its signals bring in the conditional roles, and may promote a sized recipe. */
export async function reassess(run: Run): Promise<void> {
  const { state, config, repository } = run;
  if (state.base === state.head) return;
  const files = parseDiff(await repository.patch({ from: state.base, commit: state.head }), "the run's diff");
  if (files.length === 0) return;
  const { recipe, reasons, risk } = assessRisk({ ...ownRequest(state), kind: "diff", files, truncated: false }, config);
  state.signals = [...new Set([...state.signals, ...risk.signals.map(({ id }) => id)])];

  const current = SIZED_RECIPES.find((name) => name === state.recipe);
  if (current && highestRecipe([current, recipe]) !== current) {
    const reason = reasons[0] ?? "";
    state.promotions.push({ from: current, to: recipe, reason });
    state.recipe = recipe;
    run.progress.note(`Promoted from ${current} to ${recipe}. ${reason}`);
  }

  const changed = new Set(await repository.paths({ from: ownStart(state), commit: state.head }));
  // A later turn may have made the edit after all, as when the tester takes over a test from the implementer.
  state.leftOut = state.leftOut.filter(({ path }) => !changed.has(path));
  const unlikely = [...changed].filter((path) => isTestFile(path) && !run.isTest(path));
  if (unlikely.length > 0) {
    addRemark(
      run,
      `Taken for product code, although the folder has a test's name: ${unlikely.slice(0, 10).join(", ")}.`,
    );
  }
  run.save();
}
