import { createServer, type IncomingMessage, type Server } from "node:http";
import { text } from "node:stream/consumers";
import { answerGraphql } from "../graphql/answer.ts";
import { Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import { answerRest } from "../rest/answer.ts";
import { answerArtifactService } from "./artifact-service.ts";
import { isAttachmentRequest, serveAttachment } from "./attachments.ts";
import type { ApiRequest, Reply } from "./exchange.ts";
import { isGitRequest, serveGit } from "./git.ts";
import { type Intercept, runIntercepts } from "./intercepts.ts";

export type LoggedRequest = { method: string; path: string; write: boolean };

export function serve(world: World, log: LoggedRequest[], intercepts: Set<Intercept>): Server {
  async function handle(incoming: IncomingMessage, raw: string): Promise<Reply> {
    const { method = "GET", headers } = incoming;
    const { pathname: path, searchParams } = new URL(world.url + incoming.url);
    const request = { method, path, headers, query: Object.fromEntries(searchParams), body: JSON.parse(raw || "{}") };
    const write = method !== "GET" && path.startsWith("/repos/");
    log.push({ method, path, write });
    const faked = await runIntercepts(intercepts, "before", request);
    if (faked) return faked;
    if (write) world.now++;
    const reply = answer(world, request);
    return (await runIntercepts(intercepts, "after", request)) ?? reply;
  }

  // Idle connections stay open: a timeout that fires just after a test's long synchronous setup would reset one in use.
  return createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    if (isGitRequest(incoming)) return serveGit(world, log, incoming, response);
    if (isAttachmentRequest(incoming)) return serveAttachment(world, incoming, response);
    const raw = await text(incoming).catch(() => undefined);
    if (raw === undefined) return;
    const { status, body, headers } = await handle(incoming, raw).catch((error): Reply => {
      const message = `${incoming.method} ${incoming.url}: ${error}`;
      world.problems.push(message);
      // Not a 5xx, which clients would retry.
      return { status: 400, body: { message } };
    });
    response.setHeader("date", new Date(world.now * 1000).toUTCString());
    if (body !== undefined) response.setHeader("content-type", "application/json; charset=utf-8");
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

function answer(world: World, request: ApiRequest): Reply {
  try {
    if (request.path.startsWith("/_artifacts/")) return answerArtifactService(world, request);
    const isGraphql = request.method === "POST" && request.path === "/graphql";
    return isGraphql ? answerGraphql(world, request) : answerRest(world, request);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { status: error.status, body: { message: error.message, status: String(error.status) } };
  }
}
