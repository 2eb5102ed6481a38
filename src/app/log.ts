import { type Level, type Logger, pino } from "pino";
import { GitHubError } from "../github/retry.ts";

/** JSON lines. Probot's own log prints all that hangs on an error: a private pull request, or a stranger's upload. */
export function createLog(level: Level): Logger {
  return pino({ level, serializers: { err: describeError } });
}

function describeError(error: unknown): { message: string; stack?: string } {
  if (!(error instanceof Error)) return { message: String(error) };
  // A refused delivery and a failed request are no faults of ours.
  const expected = error instanceof GitHubError || "status" in error;
  return expected ? { message: error.message } : { message: error.message, stack: error.stack };
}
