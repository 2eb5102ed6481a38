import { closeSync, constants, type Dirent, fstatSync, opendirSync, openSync, readSync, realpathSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { LRUCache } from "lru-cache";
import type { Sources } from "./collector.ts";
import { ReportError } from "./limits.ts";

export const MAX_REPORT_BYTES = 256_000_000;
const MAX_LINE = 64_000;
const MAX_LINES = 5_000_000;
const MAX_FOLDER_ENTRIES = 50_000;
const MAX_SOURCE_BYTES = 2_000_000;

/** Reads files that code under test could have written. All that one reader reads counts towards one limit. */
export class ReportReader {
  #bytes = 0;
  #lines = 0;

  /** @throws ReportError past the limit, or unless `path` is a regular file with no symlink on the way to it. */
  *chunks(path: string): Generator<string> {
    const descriptor = openRegularFile(path);
    try {
      const buffer = Buffer.alloc(32_768);
      const decoder = new StringDecoder();
      for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer)) {
        this.#bytes += size;
        if (this.#bytes > MAX_REPORT_BYTES) throw new ReportError(`it is larger than ${MAX_REPORT_BYTES / 1e6} MB`);
        yield decoder.write(buffer.subarray(0, size));
      }
    } finally {
      closeSync(descriptor);
    }
  }

  /** Of a very long line, only the start. */
  *lines(path: string): Generator<string> {
    let unfinished = "";
    for (const chunk of this.chunks(path)) {
      const lines = chunk.split(/\r?\n/);
      lines[0] = unfinished.length < MAX_LINE ? unfinished + lines[0] : unfinished;
      unfinished = lines.pop() ?? "";
      this.#lines += lines.length;
      if (this.#lines > MAX_LINES) throw new ReportError(`it has more than ${MAX_LINES / 1e6} million lines`);
      yield* lines;
    }
    if (unfinished !== "") yield unfinished;
  }
}

function openRegularFile(path: string): number {
  const notRegular = new ReportError(`${basename(path)} is not a regular file`);
  if (realPath(path) !== path) throw notRegular;
  // Without O_NONBLOCK, opening a FIFO waits for a writer.
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  if (fstatSync(descriptor).isFile()) return descriptor;
  closeSync(descriptor);
  throw notRegular;
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** A folder that is missing or unreadable has no entries. */
export function* entries(folder: string): Generator<Dirent> {
  let listing: ReturnType<typeof opendirSync>;
  try {
    listing = opendirSync(folder);
  } catch {
    return;
  }
  try {
    for (let entry = listing.readSync(); entry; entry = listing.readSync()) yield entry;
  } finally {
    listing.closeSync();
  }
}

/** The paths of the entries whose names match, sorted. */
export function listFiles(folder: string, name: RegExp): string[] {
  const names: string[] = [];
  for (const entry of entries(folder)) {
    if (name.test(entry.name)) names.push(entry.name);
    if (names.length > MAX_FOLDER_ENTRIES) throw new ReportError("it has too many files");
  }
  return names.sort().map((one) => join(folder, one));
}

/** `root` is the worktree's real path. */
export function worktreeSources(root: string): Sources {
  const fromRoot = (path: string): string | undefined => {
    const inner = relative(root, resolve(root, path));
    return inner === ".." || inner.startsWith("../") || isAbsolute(inner) ? undefined : inner;
  };
  const reader = new ReportReader();
  const readSource = (file: string): string => {
    let text = "";
    try {
      for (const chunk of reader.chunks(join(root, file))) {
        text += chunk;
        if (text.length > MAX_SOURCE_BYTES) break;
      }
    } catch {
      // A source that cannot be read only leaves its tests without a `file`.
    }
    return text;
  };
  const texts = new LRUCache<string, string>({
    maxSize: 2 * MAX_SOURCE_BYTES,
    sizeCalculation: (text, file) => text.length + file.length + 200,
    memoMethod: readSource,
  });
  return {
    fromRoot,
    find: (paths, text = "") =>
      paths.map(fromRoot).find((file) => file && texts.memo(file) !== "" && texts.memo(file).includes(text)),
    list: (folder, name) => (fromRoot(folder) === undefined ? [] : listFiles(resolve(root, folder), name)),
  };
}
