import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { withoutSecrets } from "../text/secrets.ts";

/** The folder of a run that holds each turn's prompt and answer. */
const TURNS_FOLDER = "turns";

/** Saves a turn's prompt as `007-tester.prompt.md`. Returns the function that saves the reply beside it. */
export function recordTurn(
  runFolder: string,
  role: string,
  prompt: string,
  redact: (text: string) => string,
): (reply: unknown) => void {
  const folder = join(runFolder, TURNS_FOLDER);
  mkdirSync(folder, { recursive: true });
  const number = readdirSync(folder).filter((name) => name.endsWith(".prompt.md")).length + 1;
  const stem = join(folder, `${String(number).padStart(3, "0")}-${role.replace(/[^\w-]/g, "_").slice(0, 40)}`);
  const clean = (text: string): string => withoutSecrets(redact(text));
  writeFileSync(`${stem}.prompt.md`, `${clean(prompt)}\n`);
  return (reply) => {
    const text = JSON.stringify(reply, (_key, value: unknown) => (typeof value === "string" ? clean(value) : value), 2);
    writeFileSync(`${stem}.answer.json`, `${text}\n`);
  };
}

/** For a run that moves between machines as an artifact. */
export async function copyTurns(fromRun: string, toRun: string): Promise<void> {
  const from = join(fromRun, TURNS_FOLDER);
  if (existsSync(from)) await cp(from, join(toRun, TURNS_FOLDER), { recursive: true });
}
