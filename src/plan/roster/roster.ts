import { posix } from "node:path";
import { type Files, type FileText, textOf } from "../../text/files.ts";
import { catchInputError, InputError, type Problem } from "../../text/input-error.ts";
import type { InvalidCatalogEntry } from "./catalog.ts";
import { type Personas, personaKey } from "./find-persona.ts";
import { linkTarget } from "./paths.ts";
import { type Persona, type PersonaSource, parsePersona } from "./persona.ts";
import type { RecipeResources } from "./recipe.ts";
import { parseRecipe, type Recipe } from "./recipe.ts";
import { entryPaths, findCustomPersonas, linkProblem, PERSONA_FOLDERS } from "./repository-personas.ts";

const RECIPES = ".github/swarm/recipes";

/** The folders of a repository that hold its own personas and recipes. */
export const ROSTER_PATHS: readonly string[] = [...PERSONA_FOLDERS, RECIPES];

// These match paths below a folder. The first group is the name.
const BUILTIN_PERSONA_FILE = /^([^/]+)\/AGENT\.md$/;
const CHECKLIST_FILE = /^(\w+)_CHECKLIST\.md$/;
const RECIPE_FILE = /^([^/]+)\.ya?ml$/i;

export interface Roster extends RecipeResources {
  readonly recipes: ReadonlyMap<string, Recipe>;
  /** The rules that every prompt carries. */
  readonly contract: string;
  /** What is wrong with the repository's files that were skipped. */
  readonly problems: readonly Problem[];
  /** The ids of the personas that were skipped. */
  readonly skippedPersonas: readonly string[];
  /** The problem that makes routing unavailable, if any, such as an invalid catalog. */
  readonly routingProblem: Problem | undefined;
}

const builtinRosters = new WeakMap<Files, Roster>();

/**
 * Loads the built-in personas and recipes and the repository's, which replace built-in ones of the same name.
 * @param entries the config's `personas`.
 */
export function loadRoster(builtin: Files, project: Files, entries: readonly string[] = []): Roster {
  const base = builtinRosters.get(builtin) ?? builtinRoster(builtin);
  builtinRosters.set(builtin, base);

  const { found, routingProblems } = findCustomPersonas(project, entries);
  const personas = overlay(
    base.personas,
    withoutCopies(found).map((one) => customPersona(one, base.personas)),
  );
  const resources = { personas: personas.entries, checklists: base.checklists };
  const recipes = overlay(
    base.recipes,
    matchingFiles(project, RECIPES, RECIPE_FILE).map(({ name, file, content }) => ({
      name,
      file,
      read: () => {
        const recipe = parseRecipe(file, content, resources);
        return [recipe.name, recipe];
      },
    })),
  );
  return {
    ...base,
    personas: personas.entries,
    recipes: recipes.entries,
    problems: [...routingProblems, ...linkedFolders(project, entries), ...personas.problems, ...recipes.problems],
    skippedPersonas: personas.skipped,
    routingProblem: routingProblems[0],
  };
}

/**
 * Teams often keep the same persona in several tools' folders, as a copy or a link. That is not a conflict, and the
 * first one is used.
 */
function withoutCopies(
  found: readonly (PersonaSource | InvalidCatalogEntry)[],
): (PersonaSource | InvalidCatalogEntry)[] {
  const toolFolder = ({ file }: PersonaSource): string | undefined =>
    PERSONA_FOLDERS.find((folder) => file.startsWith(`${folder}/`));
  const real = found.filter((one): one is PersonaSource => "file" in one && !linkTarget(one.content));
  const firsts = new Map(real.toReversed().map((one) => [one.id, one]));
  return found.filter((one) => {
    const first = firsts.get(one.id);
    if (!("file" in one) || first === undefined || first === one) return true;
    const isOtherTool = toolFolder(one) !== undefined && toolFolder(one) !== toolFolder(first);
    return !isOtherTool && !(toolFolder(one) !== toolFolder(first) && one.content === first.content);
  });
}

function customPersona(one: PersonaSource | InvalidCatalogEntry, builtin: Personas): CustomDefinition<Persona> {
  return {
    name: one.id,
    file: "file" in one ? one.file : "",
    read: () => {
      if ("problems" in one) throw new InputError(one.problems);
      if (linkTarget(one.content)) throw new InputError(linkProblem(one.file));
      return [one.id, parsePersona(one, builtin.get(one.id))];
    },
  };
}

/** Reports each tool's folder that is a symbolic link, unless its target is read anyway. */
function linkedFolders(project: Files, entries: readonly string[]): Problem[] {
  const read = [...PERSONA_FOLDERS, ...entryPaths(entries)];
  return PERSONA_FOLDERS.filter((folder) => {
    const target = linkTarget(project.get(folder));
    return target !== undefined && !read.includes(posix.join(folder, "..", target).replace(/\/$/, ""));
  }).map(linkProblem);
}

function builtinRoster(files: Files): Roster {
  const contract = files.get("agents/CONTRACT.md");
  if (typeof contract !== "string") throw new Error("agents/CONTRACT.md is missing. Install Swarmgate again.");
  const personas = new Map(
    matchingFiles(files, "agents", BUILTIN_PERSONA_FILE).map(({ name, file, content }) => [
      name,
      { ...parsePersona({ id: name, file, content }), isCustom: false },
    ]),
  );
  const checklists = new Map(
    matchingFiles(files, "agents/reviewer/references", CHECKLIST_FILE).map(({ name, file, content }) => [
      name.toUpperCase(),
      textOf(file, content),
    ]),
  );
  const recipes = new Map(
    matchingFiles(files, "recipes", RECIPE_FILE)
      .map(({ file, content }) => parseRecipe(file, content, { personas, checklists }))
      .map((recipe) => [recipe.name, recipe]),
  );
  return { personas, checklists, recipes, contract, problems: [], skippedPersonas: [], routingProblem: undefined };
}

/** Sorted, so that the roster does not depend on the order in which files were read. */
function matchingFiles(
  files: Files,
  folder: string,
  pattern: RegExp,
): { name: string; file: string; content: FileText }[] {
  return [...files]
    .filter(([file]) => file.startsWith(`${folder}/`))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([file, content]) => {
      const name = pattern.exec(file.slice(folder.length + 1))?.[1];
      return name === undefined ? [] : [{ name: personaKey(name), file, content }];
    });
}

/** A persona or recipe that a repository defines. `name` comes from the file's name; `read` returns the real one. */
interface CustomDefinition<T> {
  readonly name: string;
  readonly file: string;
  /** @throws InputError */
  readonly read: () => readonly [name: string, entry: T];
}

/**
 * Adds a repository's definitions to the built-in ones, replacing any of the same name. A broken one is reported and
 * skipped.
 */
function overlay<T>(
  builtin: ReadonlyMap<string, T>,
  custom: readonly CustomDefinition<T>[],
): { entries: Map<string, T>; problems: Problem[]; skipped: string[] } {
  const entries = new Map(builtin);
  const definedIn = new Map<string, string>();
  const failures = custom.flatMap(({ name: expected, file, read }) => {
    const result = catchInputError(() => {
      const [name, entry] = read();
      const otherFile = definedIn.get(name);
      if (otherFile) throw new InputError({ file, message: `${otherFile} defines \`${name}\` too. Rename one.` });
      definedIn.set(name, file);
      entries.set(name, entry);
    });
    return result.ok ? [] : [{ name: expected, problems: result.problems }];
  });
  return {
    entries,
    problems: failures.flatMap(({ name, problems }) => {
      const fallbackNote =
        builtin.has(name) && !definedIn.has(name) ? ` Until then the built-in \`${name}\` is used.` : "";
      return problems.map((problem) => ({ ...problem, message: problem.message + fallbackNote }));
    }),
    skipped: failures.map(({ name }) => name).filter((name) => !definedIn.has(name)),
  };
}
