import type { Login } from "../primitives.ts";

/** The names by which people call coding agents, where that is not the bot's own. */
const HANDLES: Readonly<Record<Login, string>> = {
  "chatgpt-codex-connector[bot]": "codex",
  "copilot-swe-agent[bot]": "copilot",
  "devin-ai-integration[bot]": "devin",
  "google-labs-jules[bot]": "jules",
  "openhands-ai[bot]": "openhands",
};

/** What people type after `@`, or set as a label, to give a bot work. */
export function handleOf(bot: Login): string {
  return Object.hasOwn(HANDLES, bot) ? `${HANDLES[bot]}` : bot.replace("[bot]", "").toLowerCase();
}
