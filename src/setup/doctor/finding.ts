import type { Unreadable } from "../settings.ts";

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

export function hidden(id: string, what: string, { why }: Unreadable): Diagnosis {
  return unknown(id, `The token cannot see ${what} (${why}).`, "Run this again with an admin's token.");
}

/** The faults or, if there are none, that all is well. */
export function orOk(faults: Diagnosis[], id: string, message: string): Diagnosis[] {
  return faults.length > 0 ? faults : [ok(id, message)];
}
