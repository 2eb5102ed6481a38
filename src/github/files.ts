import * as z from "zod";
import type { Oid } from "../primitives.ts";
import { type FileText, MAX_FILE_BYTES, type ReadFiles } from "../text/files.ts";
import type { Repo } from "./repo.ts";

interface GitObject {
  readonly text?: string | null;
  readonly byteSize?: number;
  readonly isTruncated?: boolean;
  readonly entries?: readonly { readonly name: string; readonly object: GitObject | null }[];
}

const objectSchema: z.ZodType<GitObject> = z.lazy(() =>
  z.object({
    text: z.string().nullish(),
    byteSize: z.number().optional(),
    isTruncated: z.boolean().optional(),
    entries: z.array(z.object({ name: z.string(), object: objectSchema.nullable() })).optional(),
  }),
);

const BLOB = "... on Blob { text byteSize isTruncated }";
const blobOrTree = (inner: string): string => `${BLOB} ... on Tree { entries { name object { ${inner} } } }`;

/** GitHub gives a query ten seconds, so a long list, such as a catalog of 1,000 personas, is read in batches. */
const PATHS_PER_REQUEST = 200;

/** Reads files at a commit, with one request for up to 200 paths. A folder is read two levels deep. */
export function filesAt(repo: Repo, commit: Oid): ReadFiles {
  return async (paths) => {
    const found: [string, FileText][][] = [];
    for (let start = 0; start < paths.length; start += PATHS_PER_REQUEST) {
      found.push(await readBatch(repo, commit, paths.slice(start, start + PATHS_PER_REQUEST)));
    }
    return new Map(found.flat());
  };
}

async function readBatch(repo: Repo, commit: Oid, paths: readonly string[]): Promise<[string, FileText][]> {
  const query = `query Files($owner: String!, $name: String!, ${paths.map((_, i) => `$p${i}: String!`).join(", ")}) {
      repository(owner: $owner, name: $name) {
        ${paths.map((_, i) => `p${i}: object(expression: $p${i}) { ...Content }`).join("\n")}
      } }
      fragment Content on GitObject { ${blobOrTree(blobOrTree(BLOB))} }`;
  const variables = Object.fromEntries(paths.map((path, i) => [`p${i}`, `${commit}:${path}`]));
  const schema = z.object({ repository: z.record(z.string(), objectSchema.nullable()) });
  const { repository } = await repo.graphql(query, variables, schema);
  return paths.flatMap((path, i) => flatten(path, repository[`p${i}`]));
}

function flatten(path: string, object: GitObject | null | undefined): [string, FileText][] {
  if (object?.entries) return object.entries.flatMap((entry) => flatten(`${path}/${entry.name}`, entry.object));
  if (object?.byteSize === undefined) return [];
  if (object.isTruncated || object.byteSize > MAX_FILE_BYTES) return [[path, { bytes: object.byteSize }]];
  // GitHub gives no text for a binary file. A NUL character makes the caller report it as not UTF-8.
  return [[path, object.text ?? "\0"]];
}
