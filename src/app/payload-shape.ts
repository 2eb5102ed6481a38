// A delivery with the right signature and the wrong JSON is the sender's fault, so it gets a 400.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Probot } from "probot";
import * as z from "zod";

/** What Probot reads from every payload before it calls a handler. The handlers check the rest. */
const commonFieldsSchema = z.object({
  action: z.string().nullish(),
  installation: z.object({ id: z.int().positive() }).nullish(),
});

/** Names the first field that is wrong, but not its value, which must stay out of the log. */
export function describeWrongShape({ issues: [issue] }: z.ZodError): string {
  const field = issue?.path.join(".") || "its top level";
  return `The payload does not have the shape of this GitHub event, at ${field}. ${issue?.message}`;
}

/** Answers a signed delivery on which Probot itself would crash, such as `null`. Returns false for any other request. */
export async function refuseUnreadablePayload(
  { headers, body }: IncomingMessage & { body: string },
  response: ServerResponse,
  { webhooks, log }: Probot,
): Promise<boolean> {
  let error: z.ZodError | undefined;
  try {
    if (!(await webhooks.verify(body, String(headers["x-hub-signature-256"])))) return false;
    ({ error } = commonFieldsSchema.safeParse(JSON.parse(body)));
  } catch {
    // An empty body, or one that is not JSON. Probot refuses those.
  }
  if (!error) return false;
  const message = describeWrongShape(error);
  log.error(message);
  response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify({ error: message }));
  return true;
}
