import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { Oid } from "../primitives.ts";

/** A longer template would crowd the run's own account out of GitHub's limit. */
const MAX_TEMPLATE = 20_000;

/** Where GitHub looks for the default template, in its order. It ignores case, and these are the usual spellings. */
const PATHS = [".github/", "", "docs/"].flatMap((folder) =>
  ["pull_request_template", "PULL_REQUEST_TEMPLATE", "Pull_Request_Template"].flatMap((name) =>
    [".md", ".MD", ".txt", ""].map((ending) => folder + name + ending),
  ),
);

/** A folder of templates has no default, so it gives none. */
export async function pullTemplate(repo: Repo, commit: Oid): Promise<string | undefined> {
  const files = await filesAt(repo, commit)(PATHS);
  const text = PATHS.map((path) => files.get(path)).find((file) => file !== undefined);
  return typeof text === "string" && text.length <= MAX_TEMPLATE && !text.includes("\0") ? text : undefined;
}
