import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { afterAll } from "vitest";
import { GitHubStandIn } from "./stand-in.ts";
import type { RepoOptions } from "./story/create-repo.ts";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

export const numberedFiles = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`many/${n}.txt`, `${n}\n`]));

/** For the stand-in's own tests: a server for the file, and repositories with a real client signed in as the App. */
export async function startFixture() {
  const github = await GitHubStandIn.start();
  afterAll(() => github.close());
  const client = (auth?: string) => new Octokit({ baseUrl: github.url, auth, log: quiet });

  function setUp(options: RepoOptions = {}) {
    const repo = github.createRepo({ collaborators: { alice: "write", bob: "write", rita: "read" }, ...options });
    const auth = { appId: github.app.id, privateKey: github.app.privateKey, installationId: repo.installationId };
    const app = new Octokit({ baseUrl: github.url, authStrategy: createAppAuth, auth, log: quiet });
    const at = { owner: repo.owner, repo: repo.name };
    const query = async (fields: string, as = app) => {
      const text = `{ repository(owner: "${repo.owner}", name: "${repo.name}") { ${fields} } }`;
      return (await as.graphql<{ repository: Record<string, unknown> }>(text)).repository;
    };
    return { repo, app, at, query };
  }
  return { github, client, setUp };
}
