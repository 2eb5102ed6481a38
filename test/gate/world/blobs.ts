import { createHash } from "node:crypto";

const contents = new Map<string, Buffer>();
const ids = new Map<string, string>();

/** Stores a file as git would. Each character stands for one byte. */
export function blobId(text: string): string {
  if (!ids.has(text)) {
    const bytes = Buffer.from(text, "latin1");
    const oid = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
    ids.set(text, oid);
    contents.set(oid, bytes);
  }
  return ids.get(text) as string;
}

export function readBlob(oid: string): Buffer | null {
  return contents.get(oid) ?? null;
}
