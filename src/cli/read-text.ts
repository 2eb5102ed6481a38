import { createReadStream } from "node:fs";
import { InputError } from "../text/input-error.ts";

const ADVICE: Readonly<Record<string, string>> = {
  ENOENT: "There is no such file. Check the path.",
  EISDIR: "This is a folder. Name a file.",
  EACCES: "It may not be read. Check its permissions.",
};

/** What to call a file argument in a message. */
export function sourceName(path: string): string {
  return path === "-" ? "standard input" : path;
}

/** The text of a file or, for `-`, of standard input. Reading stops as soon as the limit is passed. */
export async function readText(path: string, maxBytes: number): Promise<string> {
  const file = sourceName(path);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > maxBytes) break;
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    throw new InputError({ file, message: ADVICE[String(error.code)] ?? `It cannot be read (${error.code}).` });
  }
  if (bytes > maxBytes) {
    const limit = maxBytes >= 1e6 ? `${maxBytes / 1e6} MB` : `${maxBytes / 1e3} kB`;
    throw new InputError({ file, message: `It is past the limit of ${limit}. Give a smaller one.` });
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
