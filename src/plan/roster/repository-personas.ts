import { posix } from "node:path";
import { CONFIG_PATHS } from "../../config/config.ts";
import type { Files } from "../../text/files.ts";
import { catchInputError, InputError, type Parsed, type Problem } from "../../text/input-error.ts";
import type { Catalog, CatalogEntry, InvalidCatalogEntry } from "./catalog.ts";
import { personaKey } from "./find-persona.ts";
import { startsWithFrontMatter } from "./front-matter.ts";
import { parseJsonCatalog } from "./json-catalog.ts";
import { parseLegionCatalog } from "./legion-catalog.ts";
import { entryPath, linkTarget } from "./paths.ts";
import type { PersonaSource } from "./persona.ts";

/** The folders that are read even if the config does not name them, in order of precedence. */
export const PERSONA_FOLDERS: readonly string[] = [".github/agents", ".claude/agents"];
const CATALOG_NAMES = ["catalog.json", "CATALOG.md"];
const CATALOG_FILE = /\.(?:json|md)$/i;

const MAX_ENTRIES = 50;
const MAX_PERSONAS = 1000;

interface CustomPersonas {
  readonly found: readonly (PersonaSource | InvalidCatalogEntry)[];
  /** A whole folder or catalog is unreadable. It is then unknown which personas are missing, so routing is unavailable. */
  readonly routingProblems: readonly Problem[];
}

/** The paths to read for the config's `personas`. */
export function entryPaths(entries: readonly string[]): string[] {
  return [...new Set(entries.slice(0, MAX_ENTRIES).flatMap((entry) => entryPath(entry) ?? []))];
}

/** The prompts that catalogs name, and that are not in `files` yet. Call it after reading `entryPaths`. */
export function promptPaths(files: Files, entries: readonly string[]): string[] {
  return listedPrompts(files, entryPaths(entries)).filter((path) => !files.has(path));
}

/** The folders in which top-level catalogs keep their prompts. For a top-level prompt, its own path is returned. */
export function rootPromptFolders(files: Files, entries: readonly string[]): string[] {
  const atRoot = entryPaths(entries).filter((path) => catalogAt(files, path) === posix.basename(path));
  return [...new Set(listedPrompts(files, atRoot).map((path) => (path.includes("/") ? posix.dirname(path) : path)))];
}

function listedPrompts(files: Files, paths: readonly string[]): string[] {
  const catalogEntries = paths.flatMap((path) => {
    const file = catalogAt(files, path);
    const catalog = file === undefined ? undefined : catchInputError(() => parseCatalog(files, file));
    return catalog?.ok ? catalog.value : [];
  });
  return [...new Set(catalogEntries.slice(0, MAX_PERSONAS).flatMap((entry) => ("paths" in entry ? entry.paths : [])))];
}

/** Every file of a repository that should hold a persona. */
export function findCustomPersonas(files: Files, entries: readonly string[]): CustomPersonas {
  const config = CONFIG_PATHS.find((path) => files.has(path));
  const refuse = (message: string): InputError => new InputError({ file: config, message });
  const perEntry: Parsed<CustomPersonas["found"]>[] = entries.slice(0, MAX_ENTRIES).map((entry) =>
    catchInputError(() => {
      const named = `\`personas\` names \`${entry.slice(0, 200)}\``;
      const path = entryPath(entry);
      if (path === undefined) throw refuse(`${named}. Name a folder or a catalog inside the repository.`);
      const found = personasAt(files, path);
      if (!found) throw refuse(`${named}, where there is no persona and no catalog. Check the path.`);
      return found;
    }),
  );
  const routingProblems = perEntry.flatMap((result) => (result.ok ? [] : result.problems));
  if (entries.length > MAX_ENTRIES) {
    routingProblems.push({ file: config, message: `\`personas\` has more than ${MAX_ENTRIES} entries. Merge some.` });
  }

  const fromConfig = perEntry.flatMap((result) => (result.ok ? result.value : []));
  // A file that a catalog lists, or that two entries reach, counts once.
  const taken = new Set(fromConfig.flatMap((one) => ("catalogFields" in one ? one.file : [])));
  const isNew = (one: PersonaSource | InvalidCatalogEntry): boolean =>
    "problems" in one || "catalogFields" in one || (!taken.has(one.file) && Boolean(taken.add(one.file)));
  const found = [...PERSONA_FOLDERS.flatMap((folder) => personasInFolder(files, folder)), ...fromConfig].filter(isNew);
  if (found.length <= MAX_PERSONAS) return { found, routingProblems };
  const message = `The repository has ${found.length} personas and the limit is ${MAX_PERSONAS}. Remove some.`;
  return { found: [], routingProblems: [...routingProblems, { message }] };
}

function personasAt(files: Files, path: string): CustomPersonas["found"] | undefined {
  const catalog = catalogAt(files, path);
  if (catalog !== undefined) {
    return parseCatalog(files, catalog).map((one) => ("paths" in one ? loadEntry(files, catalog, one) : one));
  }
  if (linkTarget(files.get(path))) throw new InputError(linkProblem(path));
  const found = personasInFolder(files, path);
  return found.length > 0 ? found : undefined;
}

/** The catalog that an entry of `personas` names: the file itself, or the catalog in that folder. */
function catalogAt(files: Files, path: string): string | undefined {
  const candidates = [path, ...CATALOG_NAMES.map((name) => posix.join(path, name))];
  return candidates.find((file) => CATALOG_FILE.test(file) && files.has(file));
}

function parseCatalog(files: Files, file: string): Catalog {
  const content = files.get(file) ?? "";
  if (linkTarget(content) && !/^[{[]/.test(String(content))) throw new InputError(linkProblem(file));
  return (/\.json$/i.test(file) ? parseJsonCatalog : parseLegionCatalog)(file, content);
}

function loadEntry(files: Files, catalog: string, entry: CatalogEntry): PersonaSource | InvalidCatalogEntry {
  const { id, paths, fields, section, line } = entry;
  const file = paths.find((path) => files.has(path));
  if (file !== undefined) return { id, file, content: files.get(file) ?? "", catalogFields: fields, section };
  const message = `The prompt of \`${id}\` is missing. Add \`${paths[0]}\`, or correct the path.`;
  return { id, problems: [{ file: catalog, line, message }] };
}

/** Links are not followed, because a change to a link's target would not be recognised as a change to a persona. */
export function linkProblem(file: string): Problem {
  return { file, message: "This is a symbolic link, which is not followed. Name the real folder under `personas`." };
}

const AGENT_FILE = /^agent\.md$/i;
const MARKDOWN = /(?:\.agent)?\.md$/i;
const README = /^readme(?:[._-][a-z_-]{2,5})?\.md$/i;
/** Files that are notes and not personas, such as CLAUDE.md, USAGE_GUIDE.md and _template.md. */
const NOTES = /^(?:[^a-z]*|[_.].*)\.md$/;

/** The files of a folder that should be personas: `<id>.md`, `<id>.agent.md`, `<id>/AGENT.md` and `<group>/<id>.md`. */
function personasInFolder(files: Files, folder: string): PersonaSource[] {
  // Sorted, so that the roster does not depend on the order in which files were read.
  const found = [...files]
    .filter(([file]) => file.startsWith(`${folder}/`) && MARKDOWN.test(file) && !README.test(posix.basename(file)))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([file, content]) => ({ file, content, name: posix.basename(file), parent: posix.dirname(file) }))
    .filter(({ parent }) => parent === folder || posix.dirname(parent) === folder);
  const parentsOf = (some: typeof found): Set<string> => new Set(some.map(({ parent }) => parent));
  const singlePersonaFolders = parentsOf(found.filter(({ name }) => AGENT_FILE.test(name)));
  const groupFolders = parentsOf(found.filter(({ content }) => startsWithFrontMatter(content)));

  return found.flatMap(({ file, content, name, parent }) => {
    const section = posix.basename(parent);
    if (AGENT_FILE.test(name)) return [{ id: personaKey(section), file, content }];
    const isReference = parent !== folder && (singlePersonaFolders.has(parent) || !groupFolders.has(parent));
    if (isReference || (NOTES.test(name) && !startsWithFrontMatter(content))) return [];
    return [{ id: personaKey(name.replace(MARKDOWN, "")), file, content, section }];
  });
}
