import { expect, it } from "vitest";
import { scriptedModel } from "../../support/scripted-model.ts";
import { createWorkspace } from "./workspace.ts";

// A CLI may keep a variable from its shell because its name looks secret.
it.each(["claude", "codex"])("the shell of the real %s CLI gets what `run.agent_env` names", async (runner) => {
  const { newExecutor, turn } = createWorkspace();
  const play = { commands: ['echo "[$SHOP_SECRET_KEY] [$UNNAMED]"'], answer: { status: "success", notes: "" } };
  const { env, requests } = await scriptedModel(() => play);
  const executor = await newExecutor(
    { runner, agent_env: ["SHOP_SECRET_KEY"] },
    { ...env, SHOP_SECRET_KEY: "for-tests", UNNAMED: "1" },
  );
  await executor.agent(turn());
  expect(requests.at(-1).toolResults[0]).toContain("[for-tests] []");
});
