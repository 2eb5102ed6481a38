import type * as z from "zod";
import { withoutSecrets } from "../../text/secrets.ts";
import type { checkResult } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import { cleanPath } from "../rules/task-contract.ts";
import type { Description } from "../state.ts";

const MAX_TEXT = 2000;
const MAX_PLACES = 3;

/** An agent's words, as they may be kept and shown. */
export function keptText(text: string): string {
  return shortened(withoutSecrets(text.trim()), MAX_TEXT);
}

/** Undefined if the checker did not describe the change. */
export function descriptionFrom(answer: z.output<typeof checkResult>["description"]): Description | undefined {
  if (!answer || `${answer.problem}${answer.change}`.trim() === "") return undefined;
  return {
    problem: keptText(answer.problem),
    change: keptText(answer.change),
    unverified: keptText(answer.unverified),
    lookFirst: answer.look_first
      .filter(({ file }) => file.trim() !== "")
      .slice(0, MAX_PLACES)
      .map(({ file, line, why }) => ({ file: cleanPath(keptText(file)), line, why: keptText(why) })),
  };
}
