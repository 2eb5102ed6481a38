import * as z from "zod";
import { connect } from "./connect.ts";
import type { AppCredentials } from "./credentials.ts";
import { Repo } from "./repo.ts";

/** An installation token that reaches only this repository. */
export async function appToken(
  { appId, privateKey }: AppCredentials,
  fullName: string,
  baseUrl: string | undefined,
): Promise<string> {
  // Imported here, so that an Action with GITHUB_TOKEN does not load it.
  const { createAppAuth } = await import("@octokit/auth-app");
  const jwt = await createAppAuth({ appId, privateKey })({ type: "app" });
  const repo = new Repo(connect(jwt.token, baseUrl), fullName);
  const { id } = await repo.rest("GET /repos/{owner}/{repo}/installation", {}, z.object({ id: z.number() }));
  const params = { installation_id: id, repositories: [repo.name] };
  return (
    await repo.rest("POST /app/installations/{installation_id}/access_tokens", params, z.object({ token: z.string() }))
  ).token;
}
