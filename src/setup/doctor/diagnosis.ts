import { escapeInvisible } from "../../text/terminal.ts";
import type { Unreadable } from "../settings.ts";

/** One line of doctor's report. `--json` lists them under `findings`. */
export interface Diagnosis {
  readonly id: string;
  readonly status: "ok" | "wrong" | "unknown";
  readonly message: string;
  readonly fix: string | null;
}

export function ok(id: string, message: string): Diagnosis {
  return { id, status: "ok", message, fix: null };
}

export function wrong(id: string, message: string, fix: string): Diagnosis {
  return { id, status: "wrong", message, fix };
}

export function unknown(id: string, message: string, fix: string): Diagnosis {
  return { id, status: "unknown", message, fix };
}

export function unreadable(id: string, what: string, { error, refusal }: Unreadable): Diagnosis {
  if (refusal) return unknown(id, `GitHub does not show ${what} (${error.message}). ${refusal.cause}`, refusal.fix);
  // A fine-grained or App token has only the permissions that it was given, even if it is an admin's.
  const fix = /not accessible by/i.test(error.message)
    ? "Give the token read access to Actions, Administration, Environments, Secrets and Variables, or use an admin's `gh auth token`."
    : "Run this again with an admin's token.";
  return unknown(id, `The token cannot see ${what} (${error.message}).`, fix);
}

/** The problems or, if there are none, one `ok` with this message. */
export function orOk(problems: Diagnosis[], id: string, message: string): Diagnosis[] {
  return problems.length > 0 ? problems : [ok(id, message)];
}

export function renderDiagnoses(repository: string, diagnoses: readonly Diagnosis[]): string {
  const count = (status: Diagnosis["status"]): number => diagnoses.filter((it) => it.status === status).length;
  const summary =
    count("ok") === diagnoses.length ? "nothing is wrong." : `${count("wrong")} wrong, ${count("unknown")} unknown.`;
  return [
    ...diagnoses.flatMap(({ status, message, fix }) => [
      `${status.padEnd(7)}  ${escapeInvisible(message)}`,
      ...(fix === null ? [] : [`         Fix: ${escapeInvisible(fix)}`]),
    ]),
    "",
    `${repository}: ${summary}`,
  ].join("\n");
}
