import type { Problem } from "../../text/input-error.ts";
import type { Traits } from "./persona.ts";

/** One persona of a catalog. */
export interface Listing {
  readonly id: string;
  /** Where its prompt may be, from the repository's root. The first that exists counts. */
  readonly paths: readonly string[];
  readonly traits: Traits;
  readonly section?: string;
  readonly line?: number;
}

/** A persona that is listed wrongly. The rest of its catalog still loads. */
export interface BadListing {
  readonly id: string;
  readonly problems: readonly Problem[];
}

export type Catalog = readonly (Listing | BadListing)[];

export function leavesFolder(id: string, typed: string): string {
  return `The prompt of \`${id}\`, \`${typed.slice(0, 100)}\`, is not inside the catalog's folder. Move it there.`;
}
