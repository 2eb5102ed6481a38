import { CLOUD_SETTINGS } from "../variables.ts";
import { readOutcome } from "./acp/outcome.ts";
import { acpConversation } from "./acp/session.ts";
import { command } from "./command.ts";
import { mentionsImage } from "./output.ts";
import type { Runner } from "./runner.ts";

/** Runs the program in `run.command` as an agent of the Agent Client Protocol. */
export const acp: Runner = {
  npmPackage: null,
  installHint:
    "Set `run.command` in .github/swarm.yml to the program and the arguments that start it as an ACP agent, such as [my-agent, --acp].",
  credentials: command.credentials,
  forkSafety: () => ({
    safe: false,
    reason:
      "An `acp` agent may load the fork's settings or run its code, since it decides what it asks permission for.",
  }),
  command: command.command,
  credentialProblems: () => [],
  variables: (_options, allCredentials) => [...allCredentials, ...CLOUD_SETTINGS],
  modelApis: command.modelApis,
  refusedImage: mentionsImage,
  prepareTurn: async (context) => ({ args: [], env: {}, input: acpConversation(context, { model: context.model }) }),
  readReply: async (result) => readOutcome("The agent", result),
};
