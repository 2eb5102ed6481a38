import { InputError } from "../text/input-error.ts";

/** A token as it may go into a header. Node's own complaint about a bad header would print the token. */
export function cleanToken(name: string, typed: string): string {
  const token = typed.trim();
  if (/[^!-~]/.test(token)) {
    throw new InputError(`${name} holds a space, a line break or another stray character. Set just the token.`);
  }
  return token;
}

export function environmentToken({ GITHUB_TOKEN = "" }: Readonly<Record<string, string | undefined>>): string {
  const token = cleanToken("GITHUB_TOKEN", GITHUB_TOKEN);
  if (token !== "") return token;
  throw new InputError(
    "GITHUB_TOKEN is not set, and is needed even for a public repository. Try GITHUB_TOKEN=$(gh auth token).",
  );
}
