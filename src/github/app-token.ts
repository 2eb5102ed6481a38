import { createAppAuth } from "@octokit/auth-app";
import * as z from "zod";
import { type Client, connect } from "./connect.ts";
import type { AppCredentials } from "./credentials.ts";
import { readReply } from "./replies.ts";
import { Repo } from "./repo.ts";

/** A client that is signed in as the App itself, and not as one of its installations. */
export async function connectAsApp(credentials: AppCredentials, baseUrl: string | undefined): Promise<Client> {
  const { token } = await createAppAuth({ ...credentials })({ type: "app" });
  return connect(token, baseUrl);
}

/** An installation token that reaches only this repository. */
export async function appToken(
  credentials: AppCredentials,
  fullName: string,
  baseUrl: string | undefined,
): Promise<string> {
  const { octokit, params, name } = new Repo(await connectAsApp(credentials, baseUrl), fullName);
  const { id } = await readReply(octokit.rest.apps.getRepoInstallation, params, z.object({ id: z.number() }));
  const { token } = await readReply(
    octokit.rest.apps.createInstallationAccessToken,
    { installation_id: id, repositories: [name] },
    z.object({ token: z.string() }),
  );
  return token;
}
