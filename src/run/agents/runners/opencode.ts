import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isFile } from "../locate.ts";
import { acpCliRunner } from "./acp/cli-runner.ts";
import { ANTHROPIC, GOOGLE, needsResponsesApi, OPENAI } from "./acp/providers.ts";

const PROVIDERS = [ANTHROPIC, OPENAI, GOOGLE] as const;
const SWITCHED_OFF = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "PROJECT_CONFIG", "CLAUDE_CODE"];
/** What its client for each API expects after the base URL. */
const API_PATHS = { anthropic: "/v1", openai: "", gemini: "/v1beta" };

// It asks for no permission by default, and a refused request would end its turn. So its settings decide.
const READING = { "*": "deny", read: "allow", glob: "allow", grep: "allow", external_directory: "allow" };
const WRITING = { ...READING, edit: "allow", bash: "allow" };

const PLUGIN_FOLDERS = [".opencode/plugin", ".opencode/plugins"];
const CONFIG_FILES = ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"];
/** The key `plugin` or `plugins`, or a key with an escape, which could spell either. */
const PLUGIN_KEY = /"(plugins?|[a-z]*\\u00[67][\w\\]*)"/;

export const opencode = acpCliRunner({
  name: "opencode",
  title: "opencode",
  npmPackage: { name: "opencode-ai", version: "1.19.5", needsInstallScript: true },
  providers: PROVIDERS,

  // It runs a repository's plugins even when it is told to ignore the repository's config.
  async codeItWouldRun(folder) {
    const found = PLUGIN_FOLDERS.filter((path) => existsSync(join(folder, path)));
    for (const path of CONFIG_FILES.filter((file) => isFile(join(folder, file)))) {
      if (PLUGIN_KEY.test(await readFile(join(folder, path), "utf8"))) found.push(path);
    }
    return found;
  },

  async configure({ turn, env, tempDir }, { provider, name }) {
    const isChatOnly = provider === OPENAI && !needsResponsesApi(name);
    const id = isChatOnly ? "gateway" : provider.prefix;
    const config = {
      model: `${id}/${name}`,
      enabled_providers: [id],
      provider: {
        [id]: {
          ...(isChatOnly && { npm: "@ai-sdk/openai-compatible" }),
          options: { baseURL: `${env[provider.baseUrl]}${API_PATHS[provider.api]}`, apiKey: env[provider.key] },
          // A model that it does not know must be declared.
          models: { [name]: { modalities: { input: ["text", "image"], output: ["text"] } } },
        },
      },
      permission: turn.task.policy === "read-only" ? READING : WRITING,
      // A title for the session would cost a request.
      agent: { title: { disable: true } },
      ...{ share: "disabled", snapshot: false, formatter: false, lsp: false, shell: "bash" },
    };
    const own = {
      ...Object.fromEntries(SWITCHED_OFF.map((feature) => [`OPENCODE_DISABLE_${feature}`, "1"])),
      ...Object.fromEntries(["CONFIG", "DATA", "STATE"].map((kind) => [`XDG_${kind}_HOME`, join(tempDir, kind)])),
      OPENCODE_TEST_HOME: tempDir,
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
      // It would install its library for plugins at every start.
      npm_config_offline: "true",
      BASH_ENV: join(tempDir, "prelude.sh"),
    };
    // bash runs this file before each command, so that the project's tools find their usual settings, and no model.
    const hidden = [...Object.keys(own), ...PROVIDERS.flatMap(({ key, baseUrl }) => [key, baseUrl])];
    await writeFile(own.BASH_ENV, `unset ${hidden.join(" ")}\n`);
    return { args: ["acp"], env: own };
  },
});
