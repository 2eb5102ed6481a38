import { posix } from "node:path";
import { type Files, type FileText, textOf } from "../../text/files.ts";
import { InputError, type Problem } from "../../text/input-error.ts";
import type { BadListing } from "./catalog.ts";
import { type Personas, personaKey } from "./find-persona.ts";
import { type Layer, overlay } from "./overlay.ts";
import { linkTarget } from "./paths.ts";
import { type Persona, type PersonaSource, parsePersona } from "./persona.ts";
import { parseRecipe, type Recipe } from "./recipe.ts";
import type { Talent } from "./recipe-invariants.ts";
import { AGENT_FOLDERS, entryPaths, linkProblem, ownPersonas } from "./repository-personas.ts";

const RECIPES = ".github/swarm/recipes";

/** The folders of a repository that hold its own personas and recipes. */
export const ROSTER_PATHS: readonly string[] = [...AGENT_FOLDERS, RECIPES];

// Paths below a folder; the group is the name.
const BUILTIN_PERSONA_FILE = /^([^/]+)\/AGENT\.md$/;
const CHECKLIST_FILE = /^(\w+)_CHECKLIST\.md$/;
const RECIPE_FILE = /^([^/]+)\.ya?ml$/i;

export interface Roster extends Talent {
  readonly recipes: ReadonlyMap<string, Recipe>;
  /** The rules that every prompt carries. */
  readonly contract: string;
  /** What is wrong with the repository's files that were skipped. */
  readonly problems: readonly Problem[];
  /** The ids of the personas among them. */
  readonly skippedPersonas: readonly string[];
  /** The one among them that makes routing unavailable, such as an invalid catalog. */
  readonly routingFault: Problem | undefined;
}

const builtinRosters = new WeakMap<Files, Roster>();

/**
 * Our personas and recipes with a repository's own, which replace ours of the same name.
 * @param entries the config's `personas`.
 */
export function loadRoster(builtin: Files, project: Files, entries: readonly string[] = []): Roster {
  const base = builtinRosters.get(builtin) ?? builtinRoster(builtin);
  builtinRosters.set(builtin, base);

  const { found, faults } = ownPersonas(project, entries);
  const personas = overlay(
    base.personas,
    withoutCopies(found).map((one) => personaLayer(one, base.personas)),
  );
  const talent = { personas: personas.entries, checklists: base.checklists };
  const recipes = overlay(
    base.recipes,
    sources(project, RECIPES, RECIPE_FILE).map(({ name, file, content }) => ({
      name,
      file,
      read: () => {
        const recipe = parseRecipe(file, content, talent);
        return [recipe.name, recipe];
      },
    })),
  );
  return {
    ...base,
    personas: personas.entries,
    recipes: recipes.entries,
    problems: [...faults, ...linkedFolders(project, entries), ...personas.problems, ...recipes.problems],
    skippedPersonas: personas.skipped,
    routingFault: faults[0],
  };
}

/** Teams keep one persona in several tools' folders, as a copy or a link. That is no clash, and the first counts. */
function withoutCopies(found: readonly (PersonaSource | BadListing)[]): (PersonaSource | BadListing)[] {
  const toolOf = ({ file }: PersonaSource): string | undefined =>
    AGENT_FOLDERS.find((folder) => file.startsWith(`${folder}/`));
  const real = found.filter((one): one is PersonaSource => "file" in one && !linkTarget(one.content));
  const firsts = new Map(real.toReversed().map((one) => [one.id, one]));
  return found.filter((one) => {
    const first = firsts.get(one.id);
    if (!("file" in one) || first === undefined || first === one) return true;
    const isOtherTool = toolOf(one) !== undefined && toolOf(one) !== toolOf(first);
    return !isOtherTool && !(toolOf(one) !== toolOf(first) && one.content === first.content);
  });
}

function personaLayer(one: PersonaSource | BadListing, builtin: Personas): Layer<Persona> {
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

/** A tool's folder that is a link, unless it leads to one that is read anyway. */
function linkedFolders(project: Files, entries: readonly string[]): Problem[] {
  const read = [...AGENT_FOLDERS, ...entryPaths(entries)];
  return AGENT_FOLDERS.filter((folder) => {
    const target = linkTarget(project.get(folder));
    return target !== undefined && !read.includes(posix.join(folder, "..", target).replace(/\/$/, ""));
  }).map(linkProblem);
}

function builtinRoster(files: Files): Roster {
  const contract = files.get("agents/CONTRACT.md");
  if (typeof contract !== "string") throw new Error("agents/CONTRACT.md is missing. Install Swarmgate again.");
  const personas = new Map(
    sources(files, "agents", BUILTIN_PERSONA_FILE).map(({ name, file, content }) => [
      name,
      { ...parsePersona({ id: name, file, content }), isOwn: false },
    ]),
  );
  const checklists = new Map(
    sources(files, "agents/reviewer/references", CHECKLIST_FILE).map(({ name, file, content }) => [
      name.toUpperCase(),
      textOf(file, content),
    ]),
  );
  const recipes = new Map(
    sources(files, "recipes", RECIPE_FILE)
      .map(({ file, content }) => parseRecipe(file, content, { personas, checklists }))
      .map((recipe) => [recipe.name, recipe]),
  );
  return { personas, checklists, recipes, contract, problems: [], skippedPersonas: [], routingFault: undefined };
}

/** Sorted, so that the roster does not depend on the order in which files were read. */
function sources(files: Files, folder: string, pattern: RegExp): { name: string; file: string; content: FileText }[] {
  return [...files]
    .filter(([file]) => file.startsWith(`${folder}/`))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([file, content]) => {
      const name = pattern.exec(file.slice(folder.length + 1))?.[1];
      return name === undefined ? [] : [{ name: personaKey(name), file, content }];
    });
}
