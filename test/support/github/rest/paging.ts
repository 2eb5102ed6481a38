import type { Reply } from "../http/exchange.ts";
import type { Call } from "./route.ts";

export const PAGED = ["page", "per_page"];

const pageSize = ({ query }: Call) => Math.min(Math.max(Number(query.per_page ?? 30), 1), 100);

/** One numbered page. `render` turns its items into the reply's body. */
export function page<T>(call: Call, items: T[], render: (items: T[]) => unknown): Reply {
  const size = pageSize(call);
  const current = Math.max(Number(call.query.page ?? 1), 1);
  const last = Math.ceil(items.length / size);
  const pages = {
    ...(current > 1 && { prev: current - 1, first: 1 }),
    ...(current < last && { next: current + 1, last }),
  };
  const links = Object.entries(pages).map(([rel, number]) => link(call, rel, { page: String(number) }));
  const body = render(items.slice((current - 1) * size, current * size));
  return { status: 200, body, headers: links.length > 0 ? { link: links.join(", ") } : {} };
}

export function listPage<T>(call: Call, items: T[], render: (item: T) => unknown): Reply {
  return page(call, items, (shown) => shown.map((item) => render(item)));
}

/** One page after the cursor that an earlier Link header gave. */
export function cursorPage<T extends { id: number }>(call: Call, items: T[], render: (item: T) => unknown): Reply {
  const cursor = ({ id }: T) => Buffer.from(`cursor:${id}`).toString("base64url");
  const start = items.findIndex((item) => cursor(item) === call.query.after) + 1;
  const shown = items.slice(start, start + pageSize(call));
  const last = shown.at(-1);
  const more = last && last !== items.at(-1);
  return {
    status: 200,
    body: shown.map(render),
    headers: more ? { link: link(call, "next", { after: cursor(last) }) } : {},
  };
}

function link({ world, path, query }: Call, rel: string, change: Record<string, string>): string {
  return `<${world.url}${path}?${new URLSearchParams({ ...query, ...change })}>; rel="${rel}"`;
}
