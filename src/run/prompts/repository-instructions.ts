import { posix } from "node:path";
import type { Run } from "../run.ts";
import { type Material, shortened } from "./prompt.ts";

const NAMES = ["AGENTS.md", "CLAUDE.md"];
const SYMBOLIC_LINK = "120000";
const MAX_FILES = 30;
const MAX_FILE_CHARACTERS = 20_000;
/** Past this in all, the files of deeper folders are only named. */
const MAX_CHARACTERS = 50_000;

/**
 * The repository's AGENTS.md and CLAUDE.md: the root's, and those in the folders over the agent's files. They come from
 * the base, so that no agent and no pull request under review can rewrite its own instructions.
 * @param files empty if the agent may work anywhere.
 */
export async function repositoryInstructions(
  { state, repository }: Run,
  files: readonly string[],
): Promise<Material[]> {
  const applies = (folder: string): boolean =>
    folder === "." ||
    files.length === 0 ||
    files.some((file) => `${file}/`.startsWith(`${folder}/`) || folder.startsWith(`${file}/`));
  const found = (await repository.files(state.base))
    .filter(({ path }) => NAMES.includes(posix.basename(path)) && applies(posix.dirname(path)))
    .sort((a, b) => a.path.split("/").length - b.path.split("/").length)
    .slice(0, MAX_FILES);
  const read = (paths: readonly string[]): Promise<string[]> =>
    repository.read(paths.map((path) => `${state.base}:${path}`));
  // CLAUDE.md is often a link to AGENTS.md, or both are links to a file under docs/.
  const contents = await read(found.map(({ path }) => path));
  const texts = await read(
    found.map(({ path, mode }, at) => (mode === SYMBOLIC_LINK ? posix.join(path, "..", contents[at] ?? "") : path)),
  );

  let room = MAX_CHARACTERS;
  return found.flatMap(({ path }, at) => {
    const text = texts[at] ?? "";
    const folder = posix.dirname(path);
    const isCopy = found
      .slice(0, at)
      .some((other, index) => texts[index] === text && posix.dirname(other.path) === folder);
    if (isCopy) return [];
    const shown = shortened(text, MAX_FILE_CHARACTERS);
    room -= shown.length;
    const heading = `The repository's instructions${folder === "." ? "" : ", for the folder that they are in"}`;
    return { heading, text: room >= 0 ? `${path}:\n\n${shown}` : `Read ${path} before you work in that folder.` };
  });
}
