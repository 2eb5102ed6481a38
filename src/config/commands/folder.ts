import { posix } from "node:path";
import * as z from "zod";
import type { Files } from "../../text/files.ts";

const names = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  packageManager: z.string().optional(),
  workspaces: z.unknown().optional(),
});

export type PackageJson = z.output<typeof packageSchema>;

/** One folder of a project, as far as its manifests show it. */
export class Folder {
  /** From the repository's root, which is `.`. */
  readonly path: string;
  readonly #files: Files;

  constructor(files: Files, path = ".") {
    this.#files = files;
    this.path = path;
  }

  /** The path of one of its files, from the repository's root. */
  pathOf(name: string): string {
    return posix.join(this.path, name);
  }

  has(name: string): boolean {
    return this.#files.has(this.pathOf(name));
  }

  /** Empty if the file is missing or too large. */
  text(name: string): string {
    const content = this.#files.get(this.pathOf(name));
    return typeof content === "string" ? content.replace(/\r\n/g, "\n") : "";
  }

  names(pattern: RegExp): string[] {
    const own = [...this.#files.keys()].filter((path) => posix.dirname(path) === this.path);
    return own.map((path) => posix.basename(path)).filter((name) => pattern.test(name));
  }

  at(relativePath: string): Folder {
    return new Folder(this.#files, this.pathOf(relativePath).replace(/(?<=.)\/$/, ""));
  }

  /** This folder, and those above it up to the root. */
  upwards(): Folder[] {
    return this.path === "." || this.path.startsWith("..") ? [this] : [this, ...this.at("..").upwards()];
  }

  /** Undefined if it is missing or malformed. */
  packageJson(): PackageJson | undefined {
    try {
      return packageSchema.parse(JSON.parse(this.text("package.json").trim()));
    } catch {
      return undefined;
    }
  }
}
