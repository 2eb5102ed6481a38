import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";

/** The only way by which a closed network's traffic leaves. Tests replace it. */
export interface Dialer {
  resolve(name: string): Promise<string[]>;
  /** Connects to the first address that answers. It takes no name, so a second lookup cannot change the target. */
  connect(addresses: readonly string[], port: number): Promise<Socket>;
}

export const LOOPBACK: readonly string[] = ["127.0.0.1", "::1"];

export const systemDialer: Dialer = {
  resolve: async (name) => (await lookup(name, { all: true })).map(({ address }) => address),

  async connect(addresses, port) {
    const answers = addresses.map((address) => ({ address, family: isIP(address) }));
    const socket = connect({
      host: "checked.invalid",
      port,
      lookup: (_name, _options, done) => process.nextTick(done, null, answers),
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    });
    await once(socket, "connect");
    return socket;
  },
};
