import { type Level, type Logger, pino } from "pino";
import { GitHubError } from "../github/retry.ts";

/**
 * A logger that writes JSON lines, with only the message and stack of an error. Probot's default prints every property
 * of an error, which can include a private pull request or the body of an unsigned request.
 */
export function createLog(level: Level): Logger {
  return pino({ level, serializers: { err: describeError } });
}

function describeError(error: unknown): { message: string; stack?: string } {
  if (!(error instanceof Error)) return { message: String(error) };
  // A refused delivery or a failed request is not a bug in Swarmgate, so its stack would be noise.
  const expected = error instanceof GitHubError || "status" in error;
  return expected ? { message: error.message } : { message: error.message, stack: error.stack };
}
