import { InputError } from "../text/input-error.ts";

/** Trims a token and checks that it is valid in an HTTP header. Node's own error for a bad header would print it. */
export function cleanToken(name: string, value: string): string {
  const token = value.trim();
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
