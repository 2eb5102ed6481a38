import { createHmac, generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Intercept } from "./http/intercepts.ts";
import { type LoggedRequest, serve } from "./http/serve.ts";
import { botLogin } from "./model/apps.ts";
import type { App, WebhookEvent } from "./model/state.ts";
import { World } from "./model/world.ts";
import { createRepo, type RepoOptions } from "./story/create-repo.ts";
import { Repo } from "./story/repo.ts";

// Making a key is slow, so the stand-ins of one process share one.
const { publicKey, privateKey } = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  publicKeyEncoding: { type: "pkcs1", format: "pem" },
  privateKeyEncoding: { type: "pkcs1", format: "pem" },
});

/**
 * GitHub on loopback. Start one per test file and create a repository per test. The code under test talks to `url`;
 * the test plays the people, through the objects in story/.
 */
export class GitHubStandIn {
  readonly app: App & { login: string; privateKey: string; webhookSecret: string };
  /** Clear it with `length = 0`. Neither a GraphQL query nor minting a token is a write. */
  readonly requests: LoggedRequest[] = [];
  readonly #intercepts = new Set<Intercept>();
  readonly #world: World;
  readonly #server: Server;

  private constructor() {
    this.#world = new World(mkdtempSync(join(tmpdir(), "github-stand-in-")), publicKey);
    this.#server = serve(this.#world, this.requests, this.#intercepts);
    this.app = { ...this.#world.app, login: botLogin(this.#world.app), privateKey, webhookSecret: randomUUID() };
  }

  static async start(): Promise<GitHubStandIn> {
    const github = new GitHubStandIn();
    await once(github.#server.listen(0, "127.0.0.1"), "listening");
    github.#world.url = `http://127.0.0.1:${(github.#server.address() as AddressInfo).port}`;
    return github;
  }

  get url(): string {
    return this.#world.url;
  }

  /** The stand-in's clock, in seconds. */
  get now(): number {
    return this.#world.now;
  }

  createRepo(options: RepoOptions = {}): Repo {
    return new Repo(createRepo(this.#world, options));
  }

  advance(seconds: number): void {
    this.#world.now += Math.round(seconds);
  }

  /** Ends one token, as when its job ends. */
  revoke(token: string): void {
    this.#world.tokens.delete(token);
  }

  /** Expires every token that the App has minted so far, as if an hour had passed. */
  expireAppTokens(): void {
    for (const [secret, { app }] of this.#world.tokens) if (app === this.#world.app) this.revoke(secret);
  }

  deleteAccount(login: string): void {
    this.#world.accounts.delete(login);
  }

  /** Acts on a matching request, before its reply is computed or after. Returns a function that cancels it. */
  intercept(
    match: Intercept["match"],
    act: Intercept["act"],
    { times = 1, when = "before" }: Partial<Pick<Intercept, "times" | "when">> = {},
  ): () => void {
    const intercept = { match, act, times, when };
    this.#intercepts.add(intercept);
    return () => void this.#intercepts.delete(intercept);
  }

  clearIntercepts(): void {
    this.#intercepts.clear();
  }

  async deliver(url: string, { name, id, payload }: WebhookEvent): Promise<Response> {
    if (!this.app.events.includes(name)) throw new Error(`app.yml does not subscribe to ${name}`);
    const body = JSON.stringify(payload);
    const headers = {
      "content-type": "application/json",
      "x-github-event": name,
      "x-github-delivery": id,
      "x-hub-signature-256": `sha256=${createHmac("sha256", this.app.webhookSecret).update(body).digest("hex")}`,
    };
    return fetch(url, { method: "POST", headers, body });
  }

  /** Returns and forgets the requests that were not implemented or broke a schema. `close` throws if any is left. */
  takeProblems(): string[] {
    return [...new Set(this.#world.problems.splice(0))];
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
    rmSync(this.#world.dir, { recursive: true, force: true });
    const problems = this.takeProblems();
    if (problems.length > 0)
      throw new Error(`The GitHub stand-in could not answer faithfully:\n${problems.join("\n")}`);
  }
}
