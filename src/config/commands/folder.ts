import { posix } from "node:path";
import * as z from "zod";
import type { Files } from "../../text/files.ts";

const MAX_PATH_LENGTH = 500;

const names = z.record(z.string(), z.string()).default({});
const packageSchema = z.object({
  scripts: names,
  dependencies: names,
  devDependencies: names,
  packageManager: z.string().optional(),
  workspaces: z.unknown().optional(),
});

export type PackageJson = z.output<typeof packageSchema>;

const composerSchema = z.object({ scripts: z.record(z.string(), z.union([z.string(), z.array(z.string())])) });

/** One folder of a project, as far as its manifests show it. */
export class Folder {
  /** From the repository's root, which is `.`. */
  readonly path: string;
  readonly #files: Files;
  /** Following a script asks for its manifest again at every command. */
  readonly #manifests = new Map<string, unknown>();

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

  /** Where `cd` would lead. Every absolute path counts as `..`, outside the repository. */
  at(path: string): Folder {
    const isOutside = posix.isAbsolute(path) || this.pathOf(path).length > MAX_PATH_LENGTH;
    return new Folder(this.#files, isOutside ? ".." : this.pathOf(path).replace(/(?<=.)\/$/, ""));
  }

  /** This folder, and those above it up to the root. */
  upwards(): Folder[] {
    return this.path === "." || this.path.startsWith("..") ? [this] : [this, ...this.at("..").upwards()];
  }

  /** Undefined if it is missing or malformed. */
  packageJson(): PackageJson | undefined {
    return this.#manifest("package.json", packageSchema);
  }

  composerScripts(): Readonly<Record<string, string | string[]>> {
    return this.#manifest("composer.json", composerSchema)?.scripts ?? {};
  }

  #manifest<T>(name: string, schema: z.ZodType<T>): T | undefined {
    if (!this.#manifests.has(name)) {
      try {
        this.#manifests.set(name, schema.parse(JSON.parse(this.text(name).trim())));
      } catch {
        this.#manifests.set(name, undefined);
      }
    }
    return this.#manifests.get(name) as T | undefined;
  }
}
