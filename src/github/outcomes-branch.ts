import * as z from "zod";

export const OUTCOMES_BRANCH = "swarmgate/outcomes";

/** The GraphQL field for the branch's tip. Other queries include it, which saves a request. */
export const OUTCOMES_TIP = `outcomes: object(expression: "refs/heads/${OUTCOMES_BRANCH}") { oid }`;
export const outcomesTipSchema = z
  .object({ oid: z.string() })
  .nullable()
  .transform((commit) => commit?.oid ?? null);
