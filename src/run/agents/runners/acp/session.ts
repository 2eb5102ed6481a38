import { readFile } from "node:fs/promises";
import {
  type ContentBlock,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionResponse,
  type SessionConfigOption,
  type ToolKind,
} from "@agentclientprotocol/sdk";
import * as z from "zod";
import { imageType } from "../../images.ts";
import type { Conversation } from "../../run-process.ts";
import type { TurnContext } from "../runner.ts";
import { type Connection, connect } from "./connection.ts";
import { findAnswer, type Outcome } from "./outcome.ts";

/** The protocol's code for "authentication required". */
const AUTH_REQUIRED = -32000;
const MAX_MESSAGE_CHARACTERS = 2_000_000;
const READING_TOOLS: readonly unknown[] = ["read", "search", "think"] satisfies ToolKind[];

const ASK_AGAIN =
  "Your last message was not the JSON object that I asked for. Do no more work. Reply with only that object, in the schema under “Your answer”.";

const toolCallSchema = z.object({ toolCallId: z.string(), kind: z.string().nullish() });
/** The updates that matter to a turn. Any other is ignored. */
const updateSchema = z.object({
  update: z.discriminatedUnion("sessionUpdate", [
    z.object({ sessionUpdate: z.literal("agent_message_chunk"), content: z.object({ text: z.string() }) }),
    toolCallSchema.extend({ sessionUpdate: z.literal("tool_call") }),
    z.object({
      sessionUpdate: z.literal("usage_update"),
      cost: z.object({ amount: z.number(), currency: z.literal("USD") }),
    }),
  ]),
});
const permissionSchema = z.object({
  toolCall: toolCallSchema,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

export interface SessionOptions {
  /** The model to choose among those that the agent offers. Null if its command line or its default decides. */
  readonly model: string | null;
  /** Matches a last chunk that is the CLI's report of a provider's error, and not the model's own words. */
  readonly errorText?: RegExp | undefined;
}

/** One turn as a session of the Agent Client Protocol. Its result is an `Outcome`, in JSON. */
export function acpConversation(context: TurnContext, options: SessionOptions): Conversation {
  return async (stdin, stdout) => {
    const session = new Session(context, options);
    const agent = connect(stdin, stdout, (method, params) => session.serve(method, params));
    const ending = await session.run(agent).catch(readError);
    return JSON.stringify({ text: session.text, cost_usd: session.cost, ...ending } satisfies Outcome);
  };
}

type Ending = Pick<Outcome, "stopReason" | "error" | "isSetupError">;

class Session {
  /** What the agent has said since its last tool call. */
  text = "";
  cost = 0;
  private lastChunk = "";
  private readonly toolKinds = new Map<string, string>();
  private readonly context: TurnContext;
  private readonly options: SessionOptions;

  constructor(context: TurnContext, options: SessionOptions) {
    this.context = context;
    this.options = options;
  }

  async run(agent: Connection): Promise<Ending> {
    const { turn, attachments } = this.context;
    const { model, errorText } = this.options;
    // Swarmgate offers no file system and no terminal, so the agent's tools stay inside its sandbox.
    const { protocolVersion, agentCapabilities } = await agent.request("initialize", {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      return setupError(`It speaks version ${protocolVersion} of the protocol, and Swarmgate ${PROTOCOL_VERSION}.`);
    }
    const { sessionId, configOptions } = await agent.request("session/new", { cwd: turn.folder, mcpServers: [] });
    if (model !== null) {
      const configId = modelOptionId(configOptions ?? []);
      if (configId === undefined) return setupError("It offers no choice of model. Remove `run.models` for it.");
      await agent.request("session/set_config_option", { sessionId, configId, value: model });
    }
    const images = agentCapabilities?.promptCapabilities?.image ? await Promise.all(attachments.map(imageBlock)) : [];

    const cancel = (): void => agent.notify("session/cancel", { sessionId });
    const ask = async (prompt: ContentBlock[]): Promise<Ending> => {
      if (turn.signal.aborted) return { stopReason: "cancelled" };
      this.text = "";
      this.lastChunk = "";
      turn.signal.addEventListener("abort", cancel);
      const { stopReason } = await agent
        .request("session/prompt", { sessionId, prompt })
        .finally(() => turn.signal.removeEventListener("abort", cancel));
      const error = errorText?.exec(this.lastChunk)?.[0];
      return error === undefined ? { stopReason } : { error };
    };
    const first = await ask([...images, { type: "text", text: turn.prompt }]);
    return first.stopReason === "end_turn" && !findAnswer(this.text) ? ask([{ type: "text", text: ASK_AGAIN }]) : first;
  }

  serve(method: string, params: unknown): RequestPermissionResponse | undefined {
    const update = method === "session/update" && updateSchema.safeParse(params).data?.update;
    if (update) this.update(update);
    const request = method === "session/request_permission" && permissionSchema.safeParse(params).data;
    return request ? this.permit(request) : undefined;
  }

  private update(update: z.output<typeof updateSchema>["update"]): void {
    if (update.sessionUpdate === "agent_message_chunk") {
      this.lastChunk = update.content.text;
      if (this.text.length < MAX_MESSAGE_CHARACTERS) this.text += update.content.text;
    } else if (update.sessionUpdate === "tool_call") {
      this.text = "";
      if (update.kind) this.toolKinds.set(update.toolCallId, update.kind);
    } else {
      this.cost = update.cost.amount;
    }
  }

  /** Never "always", which an agent may save in the worktree, or apply to tools of another kind. */
  private permit({ toolCall, options }: z.output<typeof permissionSchema>): RequestPermissionResponse {
    const kind = toolCall.kind ?? this.toolKinds.get(toolCall.toolCallId);
    const { task, signal } = this.context.turn;
    const wanted = task.policy !== "read-only" || READING_TOOLS.includes(kind) ? "allow_once" : "reject_once";
    const option = signal.aborted ? undefined : options.find((it) => it.kind === wanted);
    return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
  }
}

const setupError = (error: string): Ending => ({ error, isSetupError: true });

const modelOptionId = (options: readonly SessionConfigOption[]): string | undefined =>
  options.find(({ category }) => category === "model")?.id;

async function imageBlock(path: string): Promise<ContentBlock> {
  return { type: "image", mimeType: imageType(path) ?? "", data: await readFile(path, "base64") };
}

/** Any error but the agent's own means that the connection broke. Its exit code and standard error then say why. */
function readError(error: unknown): Ending {
  if (!(error instanceof RequestError)) return {};
  const { code, message, data } = error;
  // Gemini CLI gives the provider's HTTP status as the code, and 500 for any error that has none.
  const text = [code > 0 && code !== 500 ? code : [], message, data === undefined ? [] : JSON.stringify(data)]
    .flat()
    .join(" ");
  return { error: text, isSetupError: code === AUTH_REQUIRED };
}
