import { git, type Repository } from "./repository.ts";

const RECENT = 50;

/** The subjects of the latest commits, from which a repository's convention shows. */
export async function recentSubjects({ root }: Repository, commit: string): Promise<string[]> {
  const log = await git(root, ["rev-list", `--max-count=${RECENT}`, "--no-merges", "--format=%x00%s", commit, "--"]);
  return [...log.matchAll(/\0(.*)/g)].map(([, subject = ""]) => subject);
}

/** Who the user commits as, if git knows. */
export async function configuredAuthor({ root }: Repository): Promise<{ name: string; email: string } | undefined> {
  const read = async (key: string): Promise<string> => (await git(root, ["config", "--get", key])).trim();
  const [name, email] = await Promise.all([read("user.name"), read("user.email")]);
  return name && email ? { name, email } : undefined;
}
