import { type FileText, textOf } from "../../text/files.ts";
import { InputError } from "../../text/input-error.ts";
import { type Catalog, type CatalogEntry, type InvalidCatalogEntry, outsideFolderMessage } from "./catalog.ts";
import { personaKey } from "./find-persona.ts";
import { legionPaths } from "./paths.ts";
import { personaFieldsSchema } from "./persona.ts";

const NO_TABLE = "It has no table of agents. Give one with the columns ID, File, Specialty and Task Types.";

/**
 * Parses the `CATALOG.md` of the Legion agent collection: tables of agents, each under its division's heading.
 * @throws InputError if it has no such table.
 */
export function parseLegionCatalog(file: string, content: FileText): Catalog {
  const catalog: (CatalogEntry | InvalidCatalogEntry)[] = [];
  let section = "";
  let columns: string[] = [];
  let hasTable = false;
  for (const [at, line] of textOf(file, content).split("\n").entries()) {
    const cells = tableCells(line);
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
      catalog.push(parseEntry(row, { file, line: at + 1 }, section));
    }
  }
  if (!hasTable) throw new InputError({ file, message: NO_TABLE });
  return catalog;
}

function tableCells(line: string): string[] {
  return line
    .trim()
    .replace(/^\|/, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replace(/[*`]/g, "").replaceAll("\\|", "|").trim());
}

function parseEntry(
  row: ReadonlyMap<string, string | undefined>,
  place: { file: string; line: number },
  section: string,
): CatalogEntry | InvalidCatalogEntry {
  const id = personaKey(row.get("id") ?? "");
  const invalid = (message: string): InvalidCatalogEntry => ({ id, problems: [{ ...place, message }] });
  const cell = row.get("file");
  if (id === "" || cell === undefined) return invalid("This row lacks its ID or its File. Give both.");

  const target = /^\[[^\]]*\]\((.*)\)$/.exec(cell)?.[1] ?? cell;
  const paths = legionPaths(place.file, target);
  if (paths.length === 0) return invalid(outsideFolderMessage(id, target));
  const fields = personaFieldsSchema.safeParse({
    description: row.get("specialty"),
    task_types: row.get("task-types"),
  });
  if (!fields.success) return invalid(`The task types of \`${id}\`: ${fields.error.issues[0]?.message}`);
  return { id, paths, fields: fields.data, section, line: place.line };
}
