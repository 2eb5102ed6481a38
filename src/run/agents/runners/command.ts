import * as z from "zod";
import { CLOUD_SETTINGS, variableNames } from "../variables.ts";
import { describeCrash, describeNonJson, parseObject, reportedAmount, tail } from "./output.ts";
import type { Runner, TurnContext } from "./runner.ts";

/** Linux refuses to start a program if one variable is over 128 KiB. */
const MAX_TASK_BYTES = 120_000;
const MAX_TITLE_LENGTH = 2000;

const usageSchema = z.object({ tokens: reportedAmount, cost_usd: reportedAmount }).catch({ tokens: 0, cost_usd: 0 });

/** How a program says that its provider is busy. No answer has this status. */
const busySchema = z.object({
  status: z.literal("busy"),
  notes: z.string().catch(""),
  retry_after_seconds: reportedAmount,
});

const anything = z.unknown().optional();
/** Strict, so that a line of the program's own log, such as `{"step":1,"status":"success"}`, does not end it. */
const lastLineSchema = z.strictObject({
  status: z.enum(["success", "partial", "failed", "blocked", "busy"]),
  result: anything,
  files_changed: anything,
  notes: anything,
  usage: anything,
  retry_after_seconds: anything,
});

/** Model providers that have no runner of their own, and that the user's program may use. */
const OTHER_PROVIDERS = variableNames(`
  AZURE_OPENAI_* GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL OPENROUTER_API_KEY MISTRAL_API_KEY
  DEEPSEEK_API_KEY GROQ_API_KEY XAI_API_KEY
`);

const UNSAFE_ON_FORKS =
  "`run.command` starts among the fork's files, and could run one of them beside the model's key. Name the program or its script by a full path, and pass nothing else but flags.";

/** Runs any program that the config names in `run.command`. docs/runners.md describes what it gets and must print. */
export const command: Runner = {
  npmPackage: null,
  installHint:
    "Set `run.command` in .github/swarm.yml to a list of the program and its arguments, such as [node, agent.mjs].",
  credentials: { secrets: [], cloudSwitches: [], variables: OTHER_PROVIDERS, files: [] },
  forkSafety: (config) =>
    liesOutsideWorktree(config.command) ? { safe: true } : { safe: false, reason: UNSAFE_ON_FORKS },
  command: ({ config }) => config.command,
  credentialProblems: () => [],
  variables: ({ config }, allCredentials) => [...allCredentials, ...CLOUD_SETTINGS, ...config.env],
  modelApis: ({ config }) => (config.command_uses_proxy ? ["anthropic", "openai", "gemini"] : []),
  prepareTurn: async (context) => ({
    args: [],
    env: { SWARM_TASK: swarmTaskJson(context) },
    readLine: (line) => (lastLineSchema.safeParse(parseObject(line)).success ? "answered" : "working"),
  }),

  async readReply(result) {
    const line = result.stdout.trim().split("\n").at(-1) ?? "";
    const output = parseObject(line.trim());
    const { usage: reported, ...answer } = output ?? {};
    const usage = usageSchema.parse(reported);
    const busy = busySchema.safeParse(output).data;
    if (busy) return { usage, fault: "busy", message: tail(busy.notes), retryAfterSeconds: busy.retry_after_seconds };
    if (result.exitCode !== 0) return { usage, fault: "crash", message: describeCrash("The agent", result) };
    return output ? { usage, answer } : { usage, fault: "format", message: describeNonJson(line) };
  },
};

/** False for `[node, agent.mjs]`, `[npx, agent]` and `[make]`, which take their code from the folder that they start in. */
function liesOutsideWorktree([program = "", ...args]: readonly string[]): boolean {
  const paths = args.filter((word) => !/^--?[\w-]+$/.test(word));
  return paths.every((word) => word.startsWith("/")) && (paths.length > 0 || program.includes("/"));
}

function swarmTaskJson({ turn: { task }, model }: TurnContext): string {
  const title = task.title.slice(0, MAX_TITLE_LENGTH);
  let bytesLeft = MAX_TASK_BYTES - Buffer.byteLength(JSON.stringify({ ...task, model, title, files: [] }));
  const files = task.files.filter((file) => {
    bytesLeft -= Buffer.byteLength(JSON.stringify(file)) + 1;
    return bytesLeft >= 0;
  });
  return JSON.stringify({ ...task, model, title, files });
}
