export type Paging = { first?: number; last?: number; after?: string | null; before?: string | null };

const cursorAt = (index: number) => Buffer.from(`cursor:${index}`).toString("base64");
const indexAt = (cursor: string) => Number(Buffer.from(cursor, "base64").toString().slice("cursor:".length));

export function connection<T>(paging: Paging, items: T[], toNode: (item: T) => object, totalCount = items.length) {
  const { first, last, after, before } = paging;
  let start = after ? indexAt(after) + 1 : 0;
  let end = before ? indexAt(before) : items.length;
  if (typeof first === "number") end = Math.min(end, start + first);
  if (typeof last === "number") start = Math.max(start, end - last);
  const shown = items.slice(start, end);
  return {
    totalCount,
    nodes: () => shown.map((item) => toNode(item)),
    edges: () => shown.map((item, offset) => ({ cursor: cursorAt(start + offset), node: toNode(item) })),
    pageInfo: {
      hasPreviousPage: start > 0,
      hasNextPage: end < items.length,
      startCursor: shown.length > 0 ? cursorAt(start) : null,
      endCursor: shown.length > 0 ? cursorAt(end - 1) : null,
    },
  };
}
