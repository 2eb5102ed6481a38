import * as z from "zod";
import { CLOUD_SETTINGS, MODEL_CREDENTIALS } from "../variables.ts";
import { amount, describeCrash, describeProse, parseObject } from "./output.ts";
import type { Runner, TurnContext } from "./runner.ts";

/** Linux refuses to start a program if one variable is over 128 KiB. */
const TASK_BYTES = 120_000;
const TITLE_LENGTH = 2000;

const usageSchema = z.object({ tokens: amount, cost_usd: amount }).catch({ tokens: 0, cost_usd: 0 });

export const command: Runner = {
  command: ({ config }) => config.command,
  install:
    "Set `run.command` in .github/swarm.yml to a list of the program and its arguments, such as [node, agent.mjs].",
  missing: () => [],
  variables: ({ config }) => [...MODEL_CREDENTIALS, ...CLOUD_SETTINGS, ...config.env],
  start: async (context) => ({ args: [], env: { SWARM_TASK: swarmTask(context) } }),

  async read(ended) {
    const line = ended.stdout.trim().split("\n").at(-1) ?? "";
    const said = parseObject(line.trim());
    const { usage: reported, ...answer } = said ?? {};
    const usage = usageSchema.parse(reported);
    if (ended.exitCode !== 0) return { usage, fault: "crash", message: describeCrash("The agent", ended) };
    return said ? { usage, answer } : { usage, fault: "format", message: describeProse(line) };
  },
};

function swarmTask({ turn: { task }, model }: TurnContext): string {
  const title = task.title.slice(0, TITLE_LENGTH);
  let room = TASK_BYTES - Buffer.byteLength(JSON.stringify({ ...task, model, title, files: [] }));
  const files = task.files.filter((file) => {
    room -= Buffer.byteLength(JSON.stringify(file)) + 1;
    return room >= 0;
  });
  return JSON.stringify({ ...task, model, title, files });
}
