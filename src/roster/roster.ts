import { type Files, type FileText, textOf } from "../input/files.ts";
import { checked, InputError, type Problem } from "../input/input-error.ts";
import { personaKey } from "./find-persona.ts";
import { parsePersona } from "./persona.ts";
import { parseRecipe, type Recipe } from "./recipe.ts";
import type { Talent } from "./recipe-invariants.ts";

const AGENTS = ".github/agents";
const RECIPES = ".github/swarm/recipes";

/** The folders of a repository that hold its own personas and recipes. */
export const ROSTER_PATHS: readonly string[] = [AGENTS, RECIPES];

// Paths below a folder; the group is the name.
const PERSONA_FILE = /^(?:([^/]+)\/AGENT|(?!README\.md$)([^/]+?)(?:\.agent)?)\.md$/i;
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
}

interface Source {
  readonly name: string;
  readonly file: string;
  readonly content: FileText;
}

const builtinRosters = new WeakMap<Files, Roster>();

/** Our personas and recipes with a repository's own, which replace ours of the same name. */
export function loadRoster(builtin: Files, project: Files): Roster {
  const base = builtinRosters.get(builtin) ?? builtinRoster(builtin);
  builtinRosters.set(builtin, base);

  const personas = overlay(base.personas, sources(project, AGENTS, PERSONA_FILE), ({ name, file, content }) => {
    const persona = parsePersona(name, file, content);
    // Recipes and labels may know the replaced persona by an alias.
    return [name, { ...persona, aliases: [...persona.aliases, ...(base.personas.get(name)?.aliases ?? [])] }];
  });
  const recipes = overlay(base.recipes, sources(project, RECIPES, RECIPE_FILE), ({ file, content }) => {
    const recipe = parseRecipe(file, content, { personas: personas.entries, checklists: base.checklists });
    return [recipe.name, recipe];
  });
  return {
    ...base,
    personas: personas.entries,
    recipes: recipes.entries,
    problems: [...personas.problems, ...recipes.problems],
    skippedPersonas: personas.skipped,
  };
}

function builtinRoster(files: Files): Roster {
  const contract = files.get("agents/CONTRACT.md");
  if (typeof contract !== "string") throw new Error("agents/CONTRACT.md is missing. Install Swarmgate again.");
  const personas = new Map(
    sources(files, "agents", BUILTIN_PERSONA_FILE).map(({ name, file, content }) => [
      name,
      parsePersona(name, file, content),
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
  return { personas, checklists, recipes, contract, problems: [], skippedPersonas: [] };
}

/** Sorted, so that the roster does not depend on the order in which files were read. */
function sources(files: Files, folder: string, pattern: RegExp): Source[] {
  return [...files]
    .filter(([file]) => file.startsWith(`${folder}/`))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([file, content]) => {
      const match = pattern.exec(file.slice(folder.length + 1));
      return match ? [{ name: personaKey(match[1] ?? match[2] ?? ""), file, content }] : [];
    });
}

function overlay<T>(
  base: ReadonlyMap<string, T>,
  own: readonly Source[],
  parse: (source: Source) => [name: string, entry: T],
): { entries: Map<string, T>; problems: Problem[]; skipped: string[] } {
  const entries = new Map(base);
  const definedIn = new Map<string, string>();
  const problems: Problem[] = [];
  const skipped: string[] = [];
  for (const source of own) {
    const result = checked(() => {
      const [name, entry] = parse(source);
      const rival = definedIn.get(name);
      if (rival) throw new InputError({ file: source.file, message: `${rival} defines \`${name}\` too. Rename one.` });
      definedIn.set(name, source.file);
      entries.set(name, entry);
    });
    if (result.ok) continue;
    const isBuiltinUsed = base.has(source.name) && !definedIn.has(source.name);
    const meanwhile = isBuiltinUsed ? ` Until then the built-in \`${source.name}\` is used.` : "";
    problems.push(...result.problems.map((problem) => ({ ...problem, message: problem.message + meanwhile })));
    if (!definedIn.has(source.name)) skipped.push(source.name);
  }
  return { entries, problems, skipped };
}
