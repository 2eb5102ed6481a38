import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { acpCliRunner } from "./acp/cli-runner.ts";
import { GOOGLE } from "./acp/providers.ts";

const READING_TOOLS = ["read_file", "list_directory", "glob", "grep_search"];
const WRITING_TOOLS = ["write_file", "replace", "run_shell_command"];

const SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  // By default it retries a failed request for three minutes. The run does the longer waits, for all agents.
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 2 },
  hooksConfig: { enabled: false },
  advanced: { ignoreLocalEnv: true },
};

export const gemini = acpCliRunner({
  name: "gemini",
  title: "Gemini CLI",
  npmPackage: { name: "@google/gemini-cli", version: "0.72.0" },
  providers: [GOOGLE],

  async configure({ turn: { task }, tempDir }, model) {
    const tools = { core: [...READING_TOOLS, ...(task.policy === "read-only" ? [] : WRITING_TOOLS)] };
    await mkdir(join(tempDir, ".gemini"));
    await writeFile(join(tempDir, ".gemini/settings.json"), JSON.stringify({ ...SETTINGS, tools }));
    return {
      args: ["--acp", `--model=${model.name}`],
      env: {
        GEMINI_CLI_HOME: tempDir,
        // In a trusted folder, the repository's hooks and MCP servers would run.
        GEMINI_CLI_TRUST_WORKSPACE: "false",
        // Otherwise it starts a second copy of itself, only to raise Node's memory limit.
        GEMINI_CLI_NO_RELAUNCH: "true",
      },
    };
  },
});
