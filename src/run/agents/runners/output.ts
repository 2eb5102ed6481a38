import * as z from "zod";
import type { ProcessResult } from "../launch.ts";

const QUOTED = 2000;

/** A count that a program reported. A missing or senseless one is nothing. */
export const amount = z.number().nonnegative().catch(0);

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** The lines of JSON that fit the schema. */
export function events<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split("\n").flatMap((line) => {
    const { success, data } = schema.safeParse(parseObject(line));
    return success ? [data] : [];
  });
}

export function ending(text: string): string {
  return text.trim().slice(-QUOTED);
}

export function describeCrash(name: string, { exitCode, stdout, stderr }: ProcessResult): string {
  const how = exitCode === null ? "was ended by a signal" : `exited with code ${exitCode}`;
  return `${name} ${how}. ${ending(stderr) || ending(stdout)}`.trim();
}

/** A model behind a gateway may ignore the schema, and write its JSON as text or in a code fence. */
export function answerIn(text: string): { answer: unknown } | { fault: "format"; message: string } {
  const answer = parseObject(text.trim().replace(/^```(?:json)?|```$/g, ""));
  return answer ? { answer } : { fault: "format", message: describeProse(text) };
}

export function describeProse(text: string): string {
  return text.trim() === "" ? "The agent gave no answer." : `The agent's answer is not a JSON object: ${ending(text)}`;
}
