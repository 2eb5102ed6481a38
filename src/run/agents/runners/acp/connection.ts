// The SDK frames the messages and gives them their types. Its own client would add 50 kB of schemas to the Action's
// bundle, for the four methods that Swarmgate calls and the two that it serves.
import type { Readable, Writable } from "node:stream";
import { ReadableStream as NodeStream } from "node:stream/web";
import {
  type AgentRequestParamsByMethod,
  type AgentRequestResponsesByMethod,
  type AnyMessage,
  ndJsonStream,
  RequestError,
} from "@agentclientprotocol/sdk";

type Method = keyof AgentRequestParamsByMethod & keyof AgentRequestResponsesByMethod;

export interface Connection {
  /** Rejects with a RequestError for the agent's own error, and with a plain one if the connection ends first. */
  request<M extends Method>(
    method: M,
    params: AgentRequestParamsByMethod[M],
  ): Promise<AgentRequestResponsesByMethod[M]>;
  notify(method: string, params: object): void;
}

/** @param serve answers a request or takes a notification. Undefined means that it does not serve that request. */
export function connect(
  stdin: Writable,
  stdout: Readable,
  serve: (method: string, params: unknown) => object | undefined,
): Connection {
  // A write to an agent that has gone is dropped. The end of its output then closes the connection.
  const { readable, writable } = ndJsonStream(
    new WritableStream({ write: (bytes) => void stdin.write(bytes) }),
    NodeStream.from(stdout) as ReadableStream<Uint8Array>,
  );
  const writer = writable.getWriter();
  const send = (message: AnyMessage): void => void writer.write(message).catch(() => {});
  const waiting = new Map<unknown, { resolve(result: unknown): void; reject(error: Error): void }>();

  function receive(message: AnyMessage): void {
    if ("method" in message) {
      const result = serve(message.method, message.params);
      if (!("id" in message)) return;
      const error = RequestError.methodNotFound(message.method).toErrorResponse();
      send({ jsonrpc: "2.0", id: message.id, ...(result ? { result } : { error }) });
    } else if ("error" in message && message.error) {
      waiting.get(message.id)?.reject(new RequestError(message.error.code, message.error.message, message.error.data));
    } else if ("result" in message) {
      waiting.get(message.id)?.resolve(message.result);
    }
  }
  const ended = readable.pipeTo(new WritableStream({ write: receive })).catch(() => {});

  return {
    request: (method, params) =>
      new Promise((resolve, reject) => {
        const id = waiting.size + 1;
        waiting.set(id, { resolve, reject });
        void ended.then(() => reject(new Error("The connection ended.")));
        send({ jsonrpc: "2.0", id, method, params });
      }),
    notify: (method, params) => send({ jsonrpc: "2.0", method, params }),
  };
}
