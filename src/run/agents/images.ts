import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir } from "node:fs/promises";
import { extname, join } from "node:path";

/** The formats that both providers take. */
const IMAGE_TYPES: Readonly<Record<string, string>> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
};

export const imageType = (path: string): string | undefined => IMAGE_TYPES[extname(path).toLowerCase()];

/** Copies the images of a folder to where agents may read them, and returns the copies' paths. Links are not followed. */
export async function copyImages(from: string, to: string): Promise<string[]> {
  if (!existsSync(from)) return [];
  const names = (await readdir(from, { withFileTypes: true }))
    .filter((entry) => entry.isFile() && imageType(entry.name) !== undefined)
    .map(({ name }) => name)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  await mkdir(to);
  await Promise.all(names.map((name) => copyFile(join(from, name), join(to, name))));
  return names.map((name) => join(to, name));
}
