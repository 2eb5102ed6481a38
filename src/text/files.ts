import { InputError } from "./input-error.ts";

/** The most that is read of one config, recipe, persona or other project file. */
export const MAX_FILE_BYTES = 256_000;

/** A file's text, or only its size where that is past the limit. */
export type FileText = string | { readonly bytes: number };

/** Files by their path from the repository's root, with forward slashes. */
export type Files = ReadonlyMap<string, FileText>;

/** Reads the named files, and the files up to two levels below the named folders. Missing paths are left out. */
export type ReadFiles = (paths: readonly string[]) => Promise<Files>;

/** A file's text with LF line ends. @throws InputError if it is too large, or not text. */
export function textOf(file: string, content: FileText): string {
  const bytes = typeof content === "string" ? Buffer.byteLength(content) : content.bytes;
  if (typeof content !== "string" || bytes > MAX_FILE_BYTES) {
    const message = `The file has ${Math.ceil(bytes / 1000)} kB and the limit is ${MAX_FILE_BYTES / 1000} kB. Shorten it.`;
    throw new InputError({ file, message });
  }
  if (content.includes("\0")) throw new InputError({ file, message: "The file is not UTF-8 text. Save it as UTF-8." });
  return content.replace(/\r\n?/g, "\n");
}
