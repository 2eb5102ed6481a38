import { readFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { requirePermission, type Token, visibleRepo } from "../model/access.ts";
import { moveBranch } from "../model/branches.ts";
import { mayChangeWorkflows, pushRefusal } from "../model/push-rules.ts";
import { Refusal } from "../model/refusal.ts";
import type { RepoState } from "../model/state.ts";
import type { World } from "../model/world.ts";
import type { LoggedRequest } from "./serve.ts";

const ROUTE = /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)(?:\?(.*))?$/;
const UPDATE = /[0-9a-f]{40} ([0-9a-f]{40}) refs\/heads\/([^\0\n ]+?)(?=\0|\n|[0-9a-f]{44} |0000PACK|0000$)/g;
const SETTINGS = [
  "http.receivepack=true",
  "uploadpack.allowAnySHA1InWant=true",
  "transfer.hideRefs=refs/forks",
  "receive.hideRefs=refs/pull",
  // Packing would hide refs from the store, which keeps each in a file.
  "receive.autogc=false",
  `core.hooksPath=${fileURLToPath(new URL("hooks", import.meta.url))}`,
];

export const isGitRequest = ({ url = "" }: IncomingMessage): boolean => ROUTE.test(url);

/** Serves git's smart HTTP protocol through `git http-backend`. */
export async function serveGit(world: World, log: LoggedRequest[], request: IncomingMessage, response: ServerResponse) {
  const [, name = "", action = "", query = ""] = ROUTE.exec(request.url ?? "") ?? [];
  const pushing = `${action}${query}`.includes("git-receive-pack");
  log.push({ method: request.method ?? "GET", path: `/${name}.git/${action}`, write: action === "git-receive-pack" });
  try {
    const input = await buffer(request);
    const { repo, token } = authoriseGit(world, request, name, pushing);
    const { stdout } = await execa("git", [...SETTINGS.flatMap((setting) => ["-c", setting]), "http-backend"], {
      input,
      encoding: "buffer",
      stripFinalNewline: false,
      extendEnv: false,
      env: {
        PATH: process.env.PATH,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_HTTP_EXPORT_ALL: "1",
        GIT_PROJECT_ROOT: repo.git.dir,
        PATH_INFO: `/${action}`,
        QUERY_STRING: query,
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
        GIT_PROTOCOL: request.headers["git-protocol"] as string | undefined,
        MAY_CHANGE_WORKFLOWS: !token || mayChangeWorkflows(token) ? "yes" : "",
        REFUSAL: action === "git-receive-pack" && token ? refusalOf(repo, token, input) : "",
      },
    });
    if (action === "git-receive-pack" && token) followPush(repo, token, input);
    const output = Buffer.from(stdout);
    const gap = output.indexOf("\r\n\r\n");
    const lines = output.toString("utf8", 0, gap).split("\r\n");
    const { Status = "200", ...headers } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status, 10), headers).end(output.subarray(gap + 4));
  } catch (error) {
    if (!(error instanceof Refusal)) world.problems.push(`git ${request.url}: ${error}`);
    const { status = 400, message } = error as Refusal;
    response
      .writeHead(status, { "content-type": "text/plain", "www-authenticate": 'Basic realm="GitHub"' })
      .end(message);
  }
}

function authoriseGit(world: World, { headers }: IncomingMessage, name: string, pushing: boolean) {
  const basic = headers.authorization?.match(/^basic (.+)/i)?.[1];
  const token = world.tokens.get(
    Buffer.from(basic ?? "", "base64")
      .toString()
      .split(":")[1] ?? "",
  );
  if (headers.authorization && !token) throw new Refusal(401, "Invalid username or token.");
  const isPublic = world.repos.some((repo) => repo.isPublic && repo.fullName === name);
  if (!token && !isPublic) throw new Refusal(401, "Repository not found.");
  const { repo, remote } = visibleRepo(world, token, name);
  if (remote !== repo) throw new Error("git is not implemented for forks");
  requirePermission(token, repo, "contents", pushing ? "write" : "read");
  return { repo, token };
}

/** What the pre-receive hook is to refuse the push with. The objects are unpacked first, so that rules can read them. */
function refusalOf(repo: RepoState, token: Token, input: Buffer): string {
  const pack = input.indexOf("0000PACK");
  if (pack < 0) return "";
  repo.git.run(["unpack-objects", "-q"], input.subarray(pack + 4));
  const updates = [...input.toString("latin1", 0, pack + 8).matchAll(UPDATE)].filter(([, to = ""]) => !/^0+$/.test(to));
  return updates.flatMap(([, to = "", branch = ""]) => pushRefusal(repo, token, branch, to) ?? []).join("\n");
}

/** Records each branch update that git accepted, so that events and pull requests follow the push. */
function followPush(repo: RepoState, { account: by }: Token, input: Buffer): void {
  repo.world.now++;
  for (const [, wanted = "", branch = ""] of input.toString("latin1").matchAll(UPDATE)) {
    const to = /^0+$/.test(wanted) ? null : wanted;
    if (to === storedTip(repo, branch)) moveBranch(repo, { remote: repo, branch, to, by });
  }
}

function storedTip({ git }: RepoState, branch: string): string | null {
  try {
    return readFileSync(join(git.dir, "refs/heads", branch), "utf8").trim();
  } catch {
    return null;
  }
}
