import type { Oid } from "../../primitives.ts";
import { code } from "../../text/markdown.ts";
import type { EvidenceLine } from "../risk/signal-rule.ts";

/** Where a change can be seen on GitHub. */
export interface ChangeLocation {
  /** Such as `https://github.com/acme/widgets`. */
  readonly repositoryUrl: string;
  readonly head: Oid;
  /** The commit that the diff starts from, which still has the removed lines. */
  readonly base: Oid;
}

/** GitHub renders these files, and shows their lines only with `?plain=1`. */
const RENDERED = /\.(?:md|mdx|markdown|rst|adoc|csv|tsv|svg|ipynb)$/i;

/** `path:line` in Markdown, as a link if the location is known. */
export function lineLink(
  { file, line, removed, old_file = file }: Omit<EvidenceLine, "text">,
  location?: ChangeLocation,
): string {
  const label = code(`${file}:${line}`);
  if (!location) return label;
  const path = old_file.split("/").map(urlSegment).join("/");
  const commit = removed ? location.base : location.head;
  return `[${label}](${location.repositoryUrl}/blob/${commit}/${path}${RENDERED.test(file) ? "?plain=1" : ""}#L${line})`;
}

export function commitLink(commit: Oid, location?: ChangeLocation): string {
  const label = code(commit.slice(0, 7));
  return location ? `[${label}](${location.repositoryUrl}/commit/${commit})` : label;
}

/** Encodes all that could end a Markdown link or format its text. A lone surrogate would make `encodeURIComponent` throw. */
function urlSegment(name: string): string {
  const encoded = encodeURIComponent(name.replace(/\p{Cs}/gu, "\ufffd"));
  return encoded.replace(/[()*!'~]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}
