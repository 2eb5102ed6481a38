// The least that an Action on the same libraries does before its first request.
import { getInput } from "@actions/core";
import { Octokit } from "@octokit/rest";
import { parse } from "yaml";
import * as z from "zod";

const { owner } = z.object({ owner: z.string() }).parse(parse("owner: acme"));
const octokit = new Octokit({ auth: getInput("token"), baseUrl: process.env.GITHUB_API_URL });
await octokit.rest.pulls.get({ owner, repo: "shop", pull_number: 1 });
