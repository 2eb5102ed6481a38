import * as z from "zod";
import { joinId, type Sources } from "./collector.ts";
import { ReportError } from "./limits.ts";
import type { TestResult } from "./test-result.ts";

const Line = z.object({
  file: z.string().nullish(),
  /** The suites, and then the test. Empty for the file itself. */
  titles: z.array(z.string()),
  /** Only where it differs from the last title. */
  name: z.string().optional(),
  status: z.enum(["passed", "failed", "skipped"]),
  message: z.string().optional(),
});

export function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** Reads what Swarmgate's own reporters for JavaScript and Python write: one result a line. */
export function* parseJsonLines(lines: Iterable<string>, sources: Sources): Generator<TestResult> {
  for (const line of lines) {
    const { data } = Line.safeParse(parseJson(line));
    if (!data) throw new ReportError("one of its lines is not a test result");
    const { titles, status, message } = data;
    const file = (data.file && sources.fromRoot(data.file)) || undefined;
    const id = joinId(file, ...titles) || "(outside any test)";
    const name = data.name ?? titles.at(-1) ?? id;
    yield { id, name, file, status, message, wholeFile: titles.length === 0 || undefined };
  }
}
