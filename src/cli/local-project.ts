import { openRepository, type Repository } from "../git/repository.ts";
import { treeFiles } from "../git/tree-files.ts";
import { loadProject, type Project } from "../project/project.ts";
import { workingTree } from "../project/working-tree.ts";
import type { ReadFiles } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";

/** A repository's project, from its working tree or, if it is bare, from HEAD. */
export function projectOf(repository: Repository): Promise<Project> {
  return loadProject(filesOf(repository));
}

/** Reads the repository's files or, outside a repository, the current folder's. */
export function filesOf(repository: Repository = { root: process.cwd(), bare: false }): ReadFiles {
  return repository.bare ? treeFiles(repository, "HEAD") : workingTree(repository.root);
}

/** The project of the repository around the current folder. Outside one, the folder itself is the project. */
export async function localProject(): Promise<Project> {
  return loadProject(filesOf(await enclosingRepository()));
}

export function enclosingRepository(): Promise<Repository | undefined> {
  return openRepository(process.cwd()).catch((error: unknown) => {
    if (error instanceof InputError) return undefined;
    throw error;
  });
}
