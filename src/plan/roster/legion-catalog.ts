import { type FileText, textOf } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { type BadListing, type Catalog, type Listing, leavesFolder } from "./catalog.ts";
import { personaKey } from "./find-persona.ts";
import { legionPaths } from "./paths.ts";
import { traitsSchema } from "./persona.ts";

const NO_TABLE = "It has no table of agents. Give one with the columns ID, File, Specialty and Task Types.";

/** Legion's `CATALOG.md`: tables of agents, each under its division's heading. @throws InputError if it has none. */
export function parseLegionCatalog(file: string, content: FileText): Catalog {
  const catalog: (Listing | BadListing)[] = [];
  let section = "";
  let columns: string[] = [];
  let hasTable = false;
  for (const [at, line] of textOf(file, content).split("\n").entries()) {
    const cells = cellsOf(line);
    const names = cells.map(personaKey);
    if (names.includes("id") && names.includes("file")) {
      columns = names;
      hasTable = true;
    } else if (line.trimStart().startsWith("#")) {
      section = line;
      columns = [];
    } else if (cells.length < 2) {
      // People leave blank lines between rows, so only other text ends a table.
      if (line.trim() !== "") columns = [];
    } else if (columns.length > 0 && names.some(Boolean)) {
      const row = new Map(columns.map((name, column) => [name, cells[column] || undefined]));
      catalog.push(listingOf(row, { file, line: at + 1 }, section));
    }
  }
  if (!hasTable) throw new InputError({ file, message: NO_TABLE });
  return catalog;
}

function cellsOf(line: string): string[] {
  return line
    .trim()
    .replace(/^\|/, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replace(/[*`]/g, "").replaceAll("\\|", "|").trim());
}

function listingOf(
  row: ReadonlyMap<string, string | undefined>,
  place: { file: string; line: number },
  section: string,
): Listing | BadListing {
  const id = personaKey(row.get("id") ?? "");
  const refuse = (message: string): BadListing => ({ id, problems: [{ ...place, message }] });
  const cell = row.get("file");
  if (id === "" || cell === undefined) return refuse("This row lacks its ID or its File. Give both.");

  const typed = /^\[[^\]]*\]\((.*)\)$/.exec(cell)?.[1] ?? cell;
  const paths = legionPaths(place.file, typed);
  if (paths.length === 0) return refuse(leavesFolder(id, typed));
  const traits = traitsSchema.safeParse({ description: row.get("specialty"), task_types: row.get("task-types") });
  if (!traits.success) return refuse(`The task types of \`${id}\`: ${traits.error.issues[0]?.message}`);
  return { id, paths, traits: traits.data, section, line: place.line };
}
