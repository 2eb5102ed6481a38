import type { IncomingHttpHeaders } from "node:http";

export type ApiRequest = {
  method: string;
  /** Without the query string. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  /** Parsed JSON; empty when there is none. */
  body: Record<string, unknown>;
};

export type Reply = { status: number; body?: unknown; headers?: Record<string, string> };
