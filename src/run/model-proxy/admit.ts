import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { parseObject } from "../agents/runners/output.ts";
import { type Endpoint, isSet, type Json, type Refusal } from "./apis/model-api.ts";
import type { Route } from "./routes.ts";

const MAX_BODY_BYTES = 64_000_000;
const KEY_HEADERS = ["authorization", "x-api-key", "x-goog-api-key"];
const COMMON_HEADERS = /^(accept$|user-agent$|x-stainless-|x-client-request-id$)/;
const PASSED_QUERY = ["beta=true", "alt=sse"];
/** With these fields, some gateways use another key, or send theirs to another host. */
const REROUTING_FIELDS = ["api_key", "api_base", "base_url", "user_config", "extra_body", "extra_headers"];

/** A request that may go to the provider, with the real key in it. */
export interface ModelRequest {
  readonly route: Route;
  readonly endpoint: Endpoint;
  readonly model: string;
  readonly url: URL;
  readonly headers: OutgoingHttpHeaders;
  readonly body: string;
}

/** Checks an agent's request, and builds the provider's from the parts that were checked. */
export async function admit(request: IncomingMessage, routes: readonly Route[]): Promise<ModelRequest | Refusal> {
  const [path = "", search] = (request.url ?? "").split("?", 2);
  const target = request.method === "POST" ? findEndpoint(path, routes) : undefined;
  if (!target) return "path";
  const { route, endpoint } = target;
  const query = new URLSearchParams(search);
  const keyHeaders = swapKeys(request, query, route);
  if (!keyHeaders) return "key";
  const body = await readBody(request);
  if (!body) return "body";
  const refusal = REROUTING_FIELDS.some((field) => isSet(body[field])) ? "key" : endpoint.refusal(body);
  if (refusal) return refusal;

  const url = new URL(route.baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + target.path;
  for (const [name, value] of query) if (PASSED_QUERY.includes(`${name}=${value}`)) url.searchParams.set(name, value);
  const passed = Object.entries(request.headers).filter(
    ([name]) => COMMON_HEADERS.test(name) || route.api.passedHeaders.test(name),
  );
  return {
    route,
    endpoint,
    model: endpoint.path.exec(target.path)?.[1] ?? String(body.model),
    url,
    headers: {
      ...Object.fromEntries(passed),
      ...keyHeaders,
      ...route.headers,
      "content-type": "application/json",
      // The meter must be able to read the reply.
      "accept-encoding": "identity",
    },
    // Written anew, so that the provider cannot read it otherwise than the checks did, as with a field given twice.
    body: JSON.stringify(endpoint.askForUsage?.(body) ?? body),
  };
}

function findEndpoint(
  fullPath: string,
  routes: readonly Route[],
): { route: Route; endpoint: Endpoint; path: string } | undefined {
  return routes
    .filter(({ api }) => fullPath.startsWith(api.basePath))
    .flatMap((route) =>
      route.api.endpoints.map((endpoint) => ({ route, endpoint, path: fullPath.slice(route.api.basePath.length) })),
    )
    .find(({ endpoint, path }) => endpoint.path.test(path));
}

/** The headers with real keys. Undefined unless the request has a key, and each that it has is a placeholder. */
function swapKeys({ headers }: IncomingMessage, query: URLSearchParams, route: Route): OutgoingHttpHeaders | undefined {
  const given = [
    ...KEY_HEADERS.map((name) => [name, String(headers[name] ?? "")] as const),
    ...query.getAll("key").map((value) => ["x-goog-api-key", value] as const),
  ].filter(([, value]) => value !== "");
  const swapped: OutgoingHttpHeaders = {};
  for (const [name, value] of given) {
    const entry = route.keys.find(({ placeholder }) => placeholder === value.replace(/^Bearer +/i, ""));
    if (!entry) return undefined;
    if (entry.key !== undefined) swapped[name] = name === "authorization" ? `Bearer ${entry.key}` : entry.key;
  }
  return given.length > 0 ? swapped : undefined;
}

async function readBody(request: IncomingMessage): Promise<Json | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return parseObject(Buffer.concat(chunks).toString());
}
