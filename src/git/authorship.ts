import { git, type Repository } from "./repository.ts";

const MAX_SUBJECTS = 50;

/** The subjects of the latest commits, which show whether the repository uses Conventional Commits. */
export async function recentSubjects({ root }: Repository, commit: string): Promise<string[]> {
  const log = await git(root, [
    "rev-list",
    `--max-count=${MAX_SUBJECTS}`,
    "--no-merges",
    "--format=%x00%s",
    commit,
    "--",
  ]);
  return [...log.matchAll(/\0(.*)/g)].map(([, subject = ""]) => subject);
}

/** Who the user commits as, if git knows. */
export async function configuredAuthor({ root }: Repository): Promise<{ name: string; email: string } | undefined> {
  const read = async (key: string): Promise<string> => (await git(root, ["config", "--get", key])).trim();
  const [name, email] = await Promise.all([read("user.name"), read("user.email")]);
  return name && email ? { name, email } : undefined;
}
