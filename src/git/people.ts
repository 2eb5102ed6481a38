// Turns the names and addresses in commits into people. No address leaves this folder.

import type { Person } from "../plan/review/past-commits.ts";
import { configuredAuthor } from "./authorship.ts";
import type { Range } from "./range.ts";
import { git, type Repository } from "./repository.ts";

/** A commit's author, after .mailmap. */
export interface Identity {
  readonly name: string;
  readonly email: string;
}

const MAX_IDENTITIES = 500;
const GITHUB_ADDRESS = /^(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com$/i;
/** What a commit has in place of a name if its author never set one. */
const NO_NAME = /^(?:unknown|root)?$|@/i;
/** Git has no mark for a bot, so its name or address must give it away. */
const BOT =
  /\b(?:ro)?bot\b|(?:dependa|renovate|release|build|merge)bot|^(?:github.actions?|renovate|copilot|semantic.release|weblate|cursor agent)\b|<(?:no-?reply|actions?|ci)@/i;

/** Everyone who wrote, co-wrote or committed a commit of the range. */
export async function authorsOf({ root }: Repository, { from, to }: Omit<Range, "name">): Promise<Identity[]> {
  const format = "--format=%an <%ae>%n%cn <%ce>%n%(trailers:key=Co-authored-by,valueonly,unfold)";
  const log = await git(root, ["rev-list", "--encoding=UTF-8", format, from ? `${from}..${to}` : to, "--"]);
  return withMailmap(root, log.match(/^[^<>\n]*<[^<>\n]*>/gm) ?? []);
}

/** Whoever runs the command. */
export async function currentUser(repository: Repository): Promise<Identity[]> {
  const user = await configuredAuthor(repository);
  return withMailmap(repository.root, user ? [`${user.name} <${user.email}>`] : []);
}

async function withMailmap(root: string, contacts: readonly string[]): Promise<Identity[]> {
  if (contacts.length === 0) return [];
  // The space keeps git from reading a name that starts with a dash as an option.
  const distinct = [...new Set(contacts)].slice(0, MAX_IDENTITIES).map((contact) => ` ${contact}`);
  const mapped = await git(root, ["check-mailmap", ...distinct]);
  return [...mapped.matchAll(/^(.*?) ?<(.*)>$/gm)].map(([, name = "", email = ""]) => ({ name: name.trim(), email }));
}

/**
 * Identities that share a name, an address or a login are one person, who goes by the first name given.
 * The result is null for a bot, for one of `excluded`, and for someone who has no name but an address.
 */
export function peopleOf(
  identities: readonly Identity[],
  excluded: readonly Identity[],
): (identity: Identity) => Person | null {
  const groups = new Map<string, Identity[]>();
  for (const identity of [...identities, ...excluded]) {
    const keys = keysOf(identity);
    const known = new Set(keys.map((key) => groups.get(key)));
    if (known.size === 1 && !known.has(undefined) && !excluded.includes(identity)) continue;
    const group = [...[...known].flatMap((members) => members ?? []), identity];
    for (const key of group.flatMap(keysOf)) groups.set(key, group);
  }
  return (identity) => {
    const group = groups.get(keysOf(identity)[0] ?? "") ?? [];
    if (BOT.test(`${identity.name} <${identity.email}>`) || group.some((one) => excluded.includes(one))) return null;
    const login = group.map(loginOf).find(Boolean) ?? null;
    const name = group.find((one) => !NO_NAME.test(one.name))?.name ?? login;
    return name === null ? null : { login, name };
  };
}

function loginOf({ email }: Identity): string | undefined {
  return GITHUB_ADDRESS.exec(email)?.[1];
}

function keysOf(identity: Identity): string[] {
  return [identity.email, identity.name, loginOf(identity)].flatMap((key) => (key ? [key.toLowerCase()] : []));
}
