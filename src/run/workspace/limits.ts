import { fileKind } from "../../change/file-kind.ts";

// Guards read every change as text. These limits keep that text, and so Swarmgate's memory, small.

export const MB = 1024 * 1024;
/** The largest file that an agent may write, and that is ever read whole. */
export const MAX_FILE_BYTES = 10 * MB;
/** What one turn may change, counting each file before and after. */
export const MAX_TURN_BYTES = 25 * MB;
/** The files that one turn may add or edit. */
export const MAX_TURN_FILES = 5000;
/** What one call may read. It is more than a turn, since the diff of a whole run is read too. */
export const MAX_READ_BYTES = 40 * MB;

/** Whether guards need the text of a removed file. Code can hold inline tests, and config can say how tests run. */
export function mustReadRemoved(path: string, size: number): boolean {
  return size <= MAX_FILE_BYTES && ["source", "config"].includes(fileKind(path));
}
