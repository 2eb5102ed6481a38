import { verify } from "node:crypto";
import type { Token } from "../model/access.ts";
import { Refusal } from "../model/refusal.ts";
import type { World } from "../model/world.ts";
import type { ApiRequest } from "./exchange.ts";

const MAX_JWT_SECONDS = 600;

const credential = ({ headers }: ApiRequest) => headers.authorization?.replace(/^(token|bearer) /i, "");

/** Undefined for an anonymous request. */
export function tokenOf(world: World, request: ApiRequest): Token | undefined {
  const secret = credential(request);
  if (secret === undefined) return undefined;
  const token = world.tokens.get(secret);
  if (!token || token.account.deleted) throw new Refusal(401, "Bad credentials");
  return token;
}

export function requireAppJwt(world: World, request: ApiRequest): void {
  const [header = "", claims = "", signature = ""] = (credential(request) ?? "").split(".");
  if (!verify("RSA-SHA256", Buffer.from(`${header}.${claims}`), world.publicKey, Buffer.from(signature, "base64url"))) {
    throw new Refusal(401, "A JSON web token could not be decoded");
  }
  const { iss, exp } = JSON.parse(Buffer.from(claims, "base64url").toString());
  if (Number(iss) !== world.app.id) throw new Refusal(401, "The issuer is not this App");
  // The client signs by the real clock, not by the stand-in's.
  const left = exp - Date.now() / 1000;
  if (!(left > 0 && left <= MAX_JWT_SECONDS)) throw new Refusal(401, "The token must expire within ten minutes");
}
