import { readSpend } from "../../src/project/spend/store.ts";

export const BRANCH = "swarmgate/spend";
export const MONTH = new Date().toISOString().slice(0, 7);
export const capOf = (monthly_cost_usd: number, more = {}) => ({ run: { budget: { monthly_cost_usd, ...more } } });

let count = 0;
export const part = (cost_usd: number, more = {}) => ({
  ...{ id: `part-${++count}`, run: `run-${count}`, at: new Date().toISOString(), kind: "start", number: 900 },
  ...{ requester: "bob", recipe: "pair", status: "completed", tokens: 1000, cost_usd, ...more },
});
export const fileOf = (...parts: object[]) => JSON.stringify({ version: 1, parts });

/** A writer's edit of the record. */
export const writeRecord = ({ repo }, content: string, path = `${MONTH}/01.json`) =>
  repo.push("bob", { [path]: content }, { branch: BRANCH });

export const recorded = async ({ as }) => [...(await readSpend(as({ contents: "read" }))).values()].flat();
