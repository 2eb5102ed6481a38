import { posix } from "node:path";
import { CONFIG_PATHS } from "../../config/config.ts";
import type { Files } from "../../text/files.ts";
import { catchInputError, InputError, type Parsed, type Problem } from "../../text/input-error.ts";
import type { BadListing, Catalog, Listing } from "./catalog.ts";
import { parseJsonCatalog } from "./json-catalog.ts";
import { parseLegionCatalog } from "./legion-catalog.ts";
import { entryPath, linkTarget } from "./paths.ts";
import type { PersonaSource } from "./persona.ts";
import { personasIn } from "./persona-folder.ts";

/** Read without being named in the config, in order of precedence. */
export const AGENT_FOLDERS: readonly string[] = [".github/agents", ".claude/agents"];
const CATALOG_NAMES = ["catalog.json", "CATALOG.md"];
const CATALOG_FILE = /\.(?:json|md)$/i;

const MAX_ENTRIES = 50;
const MAX_PERSONAS = 1000;

interface OwnPersonas {
  readonly found: readonly (PersonaSource | BadListing)[];
  /** What is wrong with a whole roster. Nobody can tell then who is missing. */
  readonly faults: readonly Problem[];
}

/** What to read for the config's `personas:`. */
export function entryPaths(entries: readonly string[]): string[] {
  return [...new Set(entries.slice(0, MAX_ENTRIES).flatMap((entry) => entryPath(entry) ?? []))];
}

/** What to read once the entries are there: the prompts that their catalogs name. */
export function promptPaths(files: Files, entries: readonly string[]): string[] {
  return listedPrompts(files, entryPaths(entries)).filter((path) => !files.has(path));
}

/** The folders in which catalogs at the root keep their prompts. A prompt that is at the root too stands for itself. */
export function rootPromptFolders(files: Files, entries: readonly string[]): string[] {
  const atRoot = entryPaths(entries).filter((path) => catalogAt(files, path) === posix.basename(path));
  return [...new Set(listedPrompts(files, atRoot).map((path) => (path.includes("/") ? posix.dirname(path) : path)))];
}

function listedPrompts(files: Files, paths: readonly string[]): string[] {
  const listings = paths.flatMap((path) => {
    const file = catalogAt(files, path);
    const catalog = file === undefined ? undefined : catchInputError(() => parseCatalog(files, file));
    return catalog?.ok ? catalog.value : [];
  });
  return [...new Set(listings.slice(0, MAX_PERSONAS).flatMap((listing) => ("paths" in listing ? listing.paths : [])))];
}

/** Every file of a repository that should hold a persona. */
export function ownPersonas(files: Files, entries: readonly string[]): OwnPersonas {
  const config = CONFIG_PATHS.find((path) => files.has(path));
  const refuse = (message: string): InputError => new InputError({ file: config, message });
  const rosters: Parsed<OwnPersonas["found"]>[] = entries.slice(0, MAX_ENTRIES).map((entry) =>
    catchInputError(() => {
      const named = `\`personas\` names \`${entry.slice(0, 200)}\``;
      const path = entryPath(entry);
      if (path === undefined) throw refuse(`${named}. Name a folder or a catalog inside the repository.`);
      const found = rosterAt(files, path);
      if (!found) throw refuse(`${named}, where there is no persona and no catalog. Check the path.`);
      return found;
    }),
  );
  const faults = rosters.flatMap((roster) => (roster.ok ? [] : roster.problems));
  if (entries.length > MAX_ENTRIES) {
    faults.push({ file: config, message: `\`personas\` has more than ${MAX_ENTRIES} entries. Merge some.` });
  }

  const listed = rosters.flatMap((roster) => (roster.ok ? roster.value : []));
  // A file that a catalog lists, or that two entries reach, counts once.
  const taken = new Set(listed.flatMap((one) => ("listed" in one ? one.file : [])));
  const isNew = (one: PersonaSource | BadListing): boolean =>
    "problems" in one || "listed" in one || (!taken.has(one.file) && Boolean(taken.add(one.file)));
  const found = [...AGENT_FOLDERS.flatMap((folder) => personasIn(files, folder)), ...listed].filter(isNew);
  if (found.length <= MAX_PERSONAS) return { found, faults };
  const message = `The repository has ${found.length} personas and the limit is ${MAX_PERSONAS}. Remove some.`;
  return { found: [], faults: [...faults, { message }] };
}

function rosterAt(files: Files, path: string): OwnPersonas["found"] | undefined {
  const catalog = catalogAt(files, path);
  if (catalog !== undefined) {
    return parseCatalog(files, catalog).map((one) => ("paths" in one ? sourceOf(files, catalog, one) : one));
  }
  if (linkTarget(files.get(path))) throw new InputError(linkProblem(path));
  const found = personasIn(files, path);
  return found.length > 0 ? found : undefined;
}

/** The entry itself, or the catalog in its folder. */
function catalogAt(files: Files, path: string): string | undefined {
  const candidates = [path, ...CATALOG_NAMES.map((name) => posix.join(path, name))];
  return candidates.find((file) => CATALOG_FILE.test(file) && files.has(file));
}

function parseCatalog(files: Files, file: string): Catalog {
  const content = files.get(file) ?? "";
  if (linkTarget(content) && !/^[{[]/.test(String(content))) throw new InputError(linkProblem(file));
  return (/\.json$/i.test(file) ? parseJsonCatalog : parseLegionCatalog)(file, content);
}

function sourceOf(files: Files, catalog: string, listing: Listing): PersonaSource | BadListing {
  const { id, paths, traits, section, line } = listing;
  const file = paths.find((path) => files.has(path));
  if (file !== undefined) return { id, file, content: files.get(file) ?? "", listed: traits, section };
  const message = `The prompt of \`${id}\` is missing. Add \`${paths[0]}\`, or correct the path.`;
  return { id, problems: [{ file: catalog, line, message }] };
}

/** Whatever a link leads to could be changed without counting as a change to a persona. */
export function linkProblem(file: string): Problem {
  return { file, message: "This is a symbolic link, which is not followed. Name the real folder under `personas`." };
}
