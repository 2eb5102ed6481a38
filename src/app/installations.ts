import type { Probot } from "probot";
import * as z from "zod";
import { Repo } from "../github/repo.ts";

const installationsSchema = z.array(z.object({ id: z.number(), suspended_at: z.string().nullish() }));
const repositoriesSchema = z
  .object({ repositories: z.array(z.object({ full_name: z.string(), archived: z.boolean().default(false) })) })
  .transform(({ repositories }) => repositories);

/** The App's own endpoints, with the retries that a repository's get. */
export async function appApi(probot: Probot, installation?: number): Promise<Repo> {
  return new Repo(await probot.auth(installation), "");
}

export async function activeInstallations(probot: Probot): Promise<number[]> {
  const installations = await (await appApi(probot)).all("GET /app/installations", {}, installationsSchema);
  return installations.flatMap(({ id, suspended_at }) => (suspended_at ? [] : id));
}

/** Those that can be written to. */
export async function repositoriesOf(probot: Probot, installation: number): Promise<string[]> {
  const repositories = await (await appApi(probot, installation)).all(
    "GET /installation/repositories",
    {},
    repositoriesSchema,
  );
  return repositories.flatMap(({ full_name, archived }) => (archived ? [] : full_name));
}
