import type { Probot } from "probot";

/** Every repository that the App is installed on and can write to. An installation that cannot be listed is skipped. */
export async function* everyRepository(
  probot: Probot,
  onError: (error: unknown) => void,
): AsyncGenerator<{ installation: number; repository: string }> {
  const orNone = (error: unknown): never[] => {
    onError(error);
    return [];
  };
  const app = await probot.auth();
  for (const { id, suspended_at } of await app.paginate("GET /app/installations", { per_page: 100 }).catch(orNone)) {
    if (suspended_at) continue;
    const client = await probot.auth(id);
    for (const { full_name, archived } of await client
      .paginate("GET /installation/repositories", { per_page: 100 })
      .catch(orNone)) {
      if (!archived) yield { installation: id, repository: full_name };
    }
  }
}
