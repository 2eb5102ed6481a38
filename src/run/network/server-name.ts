import { Duplex } from "node:stream";
import { createSecureContext, type SecureContext, TLSSocket } from "node:tls";

const MAX_HELLO_BYTES = 65_536;
let secureContext: SecureContext | undefined;

/**
 * The host that a TLS client asks for in its first message. The bytes stay in `client`, for the real server.
 * Undefined if they are no TLS, or name no host. It never settles if the client leaves first.
 */
export function readServerName(client: Duplex): Promise<string | undefined> {
  secureContext ??= createSecureContext();
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    // Node's own TLS server reads a copy, and its replies are thrown away.
    const copy = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
    const reader = new TLSSocket(copy, { isServer: true, secureContext, SNICallback: (name) => finish(name) });
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MAX_HELLO_BYTES) finish();
      else copy.push(chunk);
    };
    const finish = (name?: string): void => {
      client.off("data", onData).pause();
      client.unshift(Buffer.concat(chunks.splice(0)));
      setImmediate(() => reader.destroy());
      resolve(name);
    };
    reader.once("error", () => finish()).on("error", () => {});
    client.on("data", onData).once("close", () => reader.destroy());
  });
}
