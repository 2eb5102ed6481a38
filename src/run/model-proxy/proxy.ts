import { once } from "node:events";
import { createServer, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import pLimit from "p-limit";
import { redactor } from "../../text/secrets.ts";
import type { Account } from "../agents/executor.ts";
import { admit, type ModelRequest } from "./admit.ts";
import { REFUSALS } from "./apis/model-api.ts";
import { meter } from "./meter.ts";
import { PROXY_HOST, type Route, routeSecrets } from "./routes.ts";
import { Upstream } from "./upstream.ts";

/** They describe the provider's connection, or would lead the agent to another. */
const DROPPED_HEADERS = /^(connection|keep-alive|transfer-encoding|content-length|set-cookie|location|alt-svc)$/;

/** The reverse proxy of one turn. It adds the real key to the agent's requests, and charges each to the account. */
export class ModelProxy {
  readonly #routes: readonly Route[];
  readonly #account: Account;
  readonly #upstream: Upstream;
  readonly #redact: (text: string) => string;
  readonly #budgetStop = new AbortController();
  /** Requests take turns. An agent that sent many at once could otherwise pass the budget by all of them. */
  readonly #queue = pLimit(1);
  // A request may wait long for its turn, and an agent may use its connection again after a long command.
  readonly #server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) =>
    this.#accept(request, response),
  );
  #connectionProblem: string | undefined;

  constructor(routes: readonly Route[], account: Account, env: NodeJS.ProcessEnv) {
    this.#routes = routes;
    this.#account = account;
    this.#upstream = new Upstream(env);
    this.#redact = redactor(routes.flatMap(routeSecrets));
  }

  /** Fires when the agent asks for more although its budget is spent. Its reason is the account's sentence. */
  get budgetStop(): AbortSignal {
    return this.#budgetStop.signal;
  }

  /** Why the last request did not get through to the provider, if it did not. */
  get connectionProblem(): string | undefined {
    return this.#connectionProblem;
  }

  /** Returns the port. */
  async listen(): Promise<number> {
    await once(this.#server.listen(0, PROXY_HOST), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  /** Cuts off what is under way, and resolves once that has been charged. */
  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await this.#queue(() => {});
    this.#upstream.close();
  }

  #accept(request: IncomingMessage, response: ServerResponse): void {
    const agentLeft = new AbortController();
    response.on("close", () => response.writableFinished || agentLeft.abort());
    this.#queue(() => this.#serve(request, response, agentLeft.signal)).catch(() => response.destroy());
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse, agentLeft: AbortSignal): Promise<void> {
    if (incoming.socket.destroyed) return;
    const request = await admit(incoming, this.#routes);
    if (typeof request === "string") {
      // Agent CLIs probe their base URL by themselves, which is not worth a report.
      if (incoming.method !== "HEAD") this.#account.refused(REFUSALS[request]);
      return sendError(response, 400, `Swarmgate's model proxy refuses a request with ${REFUSALS[request]}.`);
    }
    const spent = this.#account.exhausted();
    if (spent !== undefined) {
      sendError(response, 402, spent);
      return this.#budgetStop.abort(spent);
    }
    if (!agentLeft.aborted) await this.#forward(request, response, agentLeft);
  }

  async #forward(request: ModelRequest, response: ServerResponse, agentLeft: AbortSignal): Promise<void> {
    const began = performance.now();
    const received: Buffer[] = [];
    // The agent gets each chunk at once. The meter reads a copy afterwards.
    const charge = (isWhole: boolean): void => {
      const cutOffAfterSeconds = isWhole ? 0 : (performance.now() - began) / 1000;
      this.#account.charge(meter(request, { text: Buffer.concat(received).toString(), cutOffAfterSeconds }));
    };
    const fail = (problem: string): void => {
      this.#connectionProblem = this.#redact(`Cannot connect to the model provider at ${request.url.host}: ${problem}`);
      sendError(response, 502, this.#connectionProblem);
    };
    let reply: IncomingMessage;
    try {
      reply = await this.#upstream.send(request, agentLeft);
    } catch (error) {
      // The provider may be at work on a request that the agent gave up.
      if (agentLeft.aborted) return charge(false);
      const { message, code } = error as NodeJS.ErrnoException;
      return fail(message || String(code));
    }
    this.#connectionProblem = undefined;
    const { statusCode = 502 } = reply;
    if (statusCode >= 300) {
      // An error may quote the key that it was sent.
      const body = this.#redact(await text(reply));
      if (statusCode >= 400) return void response.writeHead(statusCode, this.#headersOf(reply)).end(body);
      return fail(`it answered with a redirect. Set ${request.route.api.baseUrlVariable} to the final address.`);
    }
    try {
      response.writeHead(statusCode, this.#headersOf(reply)).flushHeaders();
      await pipeline(
        reply.on("data", (chunk: Buffer) => received.push(chunk)),
        response,
      );
    } finally {
      charge(reply.complete);
    }
  }

  #headersOf({ headers }: IncomingMessage): OutgoingHttpHeaders {
    return Object.fromEntries(
      Object.entries(headers)
        .filter(([name]) => !DROPPED_HEADERS.test(name))
        .map(([name, value]) => [name, this.#redact(String(value))]),
    );
  }
}

/** In a form that the clients of all three APIs can read. */
function sendError(response: ServerResponse, status: number, message: string): void {
  const type = status >= 500 ? "api_error" : "invalid_request_error";
  // The request's body may be unread, so the connection cannot serve another.
  response.writeHead(status, { "content-type": "application/json", connection: "close" });
  response.end(JSON.stringify({ type: "error", error: { type, message } }));
}
