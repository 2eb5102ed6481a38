import type { Problem } from "../../text/input-error.ts";
import type { PersonaFields } from "./persona.ts";

/** One persona of a catalog. */
export interface CatalogEntry {
  readonly id: string;
  /** The paths where its prompt may be, from the repository's root. The first that exists is used. */
  readonly paths: readonly string[];
  readonly fields: PersonaFields;
  readonly section?: string;
  readonly line?: number;
}

/** An entry with a mistake in it. The rest of its catalog still loads. */
export interface InvalidCatalogEntry {
  readonly id: string;
  readonly problems: readonly Problem[];
}

export type Catalog = readonly (CatalogEntry | InvalidCatalogEntry)[];

export function outsideFolderMessage(id: string, path: string): string {
  return `The prompt of \`${id}\`, \`${path.slice(0, 100)}\`, is not inside the catalog's folder. Move it there.`;
}
