import type { Files } from "../../text/files.ts";
import { WORKFLOW_FOLDER } from "../install-mode.ts";
import { type KnownBot, ROUTINE_BOTS, WORKFLOW_BOT } from "./known-bots.ts";

export interface Bot {
  readonly login: string;
  /** Whether it acts on its own, as Dependabot does, and not on a person's request. */
  readonly routine: boolean;
}

const PRE_COMMIT = ".pre-commit-config.yaml";
const BOT_EMAIL = /^(?:\d+\+)?([\w-]+\[bot\])@users\.noreply\.github\.com$/i;

/** The paths that `detectBots` reads. */
export const BOT_PATHS: readonly string[] = [
  PRE_COMMIT,
  WORKFLOW_FOLDER,
  ...ROUTINE_BOTS.flatMap(({ files = [] }) => files),
];

/**
 * Anyone can put a bot's email in a commit, so the history only shows that a bot exists. Only `ROUTINE_BOTS` are
 * routine.
 */
export function detectBots(files: Files, authorEmails: readonly string[]): Bot[] {
  const texts = [...files].filter(([path]) => path === PRE_COMMIT || path.startsWith(`${WORKFLOW_FOLDER}/`));
  const isSetUp = (bot: KnownBot): boolean =>
    bot.files?.some((path) => files.has(path)) || texts.some(([, text]) => bot.text?.test(String(text)));
  const logins = new Set([
    ...[...ROUTINE_BOTS, WORKFLOW_BOT].filter(isSetUp).map(({ login }) => login),
    ...authorEmails.flatMap((email) => BOT_EMAIL.exec(email)?.[1]?.toLowerCase() ?? []),
  ]);
  return [...logins].sort().map((login) => ({ login, routine: ROUTINE_BOTS.some((bot) => bot.login === login) }));
}
