import { randomBytes } from "node:crypto";
import type { Token } from "./access.ts";
import { type Account, Accounts } from "./accounts.ts";
import { registeredApp } from "./apps.ts";
import type { Org, RepoState } from "./state.ts";

const DAY = 86_400;

export const iso = (seconds: number): string => new Date(seconds * 1000).toISOString().replace(".000", "");
export const isoOrNull = (seconds?: number): string | null => (seconds === undefined ? null : iso(seconds));

/** All the state of one stand-in. */
export class World {
  readonly accounts = new Accounts();
  readonly app = registeredApp();
  readonly orgs = new Map<string, Org>();
  readonly repos: RepoState[] = [];
  readonly tokens = new Map<string, Token>();
  /** What the stand-in could not answer faithfully. */
  readonly problems: string[] = [];
  readonly dir: string;
  readonly publicKey: string;
  url = "";
  now = Math.floor(Date.now() / 1000) - DAY;
  #lastId = 1000;

  constructor(dir: string, publicKey: string) {
    this.dir = dir;
    this.publicKey = publicKey;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Returns the account of a person who is about to act, and advances the clock by a second. */
  act(login: string): Account {
    this.now++;
    return this.accounts.named(login);
  }

  issueToken(token: Token): string {
    const secret = `${token.app ? "ghs" : "ghp"}_${randomBytes(24).toString("hex")}`;
    this.tokens.set(secret, token);
    return secret;
  }
}
