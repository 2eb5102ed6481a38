import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { acpCliRunner } from "./acp/cli-runner.ts";
import { ANTHROPIC, needsResponsesApi, OPENAI } from "./acp/providers.ts";

const HEADLESS = ["--acp", "--disable-builtin-mcps", "--no-ask-user", "--no-custom-instructions"];
/** Its search tool is `grep` or `rg`, depending on the model. */
const READ_ONLY_TOOLS = "--available-tools=view,glob,grep,rg";
const HOOKS = ".github/hooks";

export const copilot = acpCliRunner({
  name: "copilot",
  title: "Copilot CLI",
  npmPackage: { name: "@github/copilot", version: "1.0.102" },
  providers: [OPENAI, ANTHROPIC],
  // It ends such a turn as if it had gone well. Its advice names variables that only Swarmgate sets, and is left out.
  errorText: /^\s*Error: .*?(?=Check your COPILOT_|$)/s,

  // As an ACP agent it runs these hooks in a folder that it does not trust, even with `disableAllHooks`.
  async codeItWouldRun(folder) {
    const names = await readdir(join(folder, HOOKS), { recursive: true }).catch(() => []);
    return names.filter((name) => /\.json$/i.test(name)).map((name) => join(HOOKS, name));
  },

  configure: async ({ turn, env, tempDir }, { provider, name }) => ({
    args: [...HEADLESS, ...(turn.task.policy === "read-only" ? [READ_ONLY_TOOLS] : [])],
    env: {
      COPILOT_HOME: tempDir,
      // It then needs no GitHub token, and calls nothing but the provider.
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      // `true` would trust the folder, and so run the repository's MCP servers.
      COPILOT_ALLOW_ALL: "false",
      COPILOT_MODEL: name,
      COPILOT_PROVIDER_TYPE: provider.api,
      COPILOT_PROVIDER_BASE_URL: env[provider.baseUrl] ?? "",
      COPILOT_PROVIDER_API_KEY: env[provider.key] ?? "",
      COPILOT_PROVIDER_WIRE_API: needsResponsesApi(name) ? "responses" : "completions",
    },
  }),
});
