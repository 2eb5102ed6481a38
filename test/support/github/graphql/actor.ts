import { nodeId } from "../json/user.ts";
import type { Account } from "../model/accounts.ts";

/** Where the schema says `User`, even a bot is one, and keeps its `[bot]`. */
export function userNode(account: Account | undefined) {
  if (!account || account.deleted) return null;
  return { __typename: "User", id: nodeId(account.type, account.id), databaseId: account.id, login: account.login };
}

export function actorNode(account: Account | undefined) {
  const user = userNode(account);
  return user && { ...user, __typename: account?.type, login: user.login.replace(/\[bot\]$/, "") };
}
