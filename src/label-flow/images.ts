import { existsSync } from "node:fs";
import { cp, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readBodyHtml, readCommentsHtml } from "../github/issues.ts";
import type { Repo } from "../github/repo.ts";
import { GitHubError } from "../github/retry.ts";
import { RunStore } from "../run/store.ts";
import { imageAddresses, imageExtension, isAttachment, signedAddress, withFileNames } from "./rules/attachments.ts";
import type { RunRequest } from "./rules/run-request.ts";

const MAX_IMAGES = 10;
const MAX_IMAGE_BYTES = 5_000_000;
const MAX_REDIRECTS = 3;
const TIMEOUT_MS = 30_000;
const UNSIGNED = "and showed this job no signed address for it, which a private repository's images need";

type Download =
  { readonly content: Buffer; readonly extension: string } | { readonly problem: string; readonly refused?: true };

/**
 * Downloads the images that an issue's request shows into the run's folder, where the engine finds them. Returns the
 * request with their file names in place of their addresses, and sentences about those that could not be had.
 */
export async function fetchImages(
  repo: Repo,
  runRequest: RunRequest,
  runFolder: string,
  server: string,
): Promise<{ request: RunRequest["request"]; omissions: string[] }> {
  const { request } = runRequest;
  const { attached, elsewhere } = imageAddresses([request.body, ...request.notes].join("\n"), server);
  const folder = new RunStore(runFolder).imagesFolder;
  const earlier = existsSync(folder) ? (await readdir(folder)).length : 0;
  const wanted = attached.slice(0, Math.max(0, MAX_IMAGES - earlier));
  const html = wanted.length > 0 ? await readRenderedText(repo, runRequest) : "";
  const downloads = await Promise.all(
    wanted.map(async (address) => {
      const signed = signedAddress(address, html, server);
      const result = await download(signed ?? address, server);
      const lacksSignature = !signed && "refused" in result;
      return lacksSignature ? { address, problem: `${result.problem}, ${UNSIGNED}` } : { address, ...result };
    }),
  );

  const names = new Map<string, string>();
  const problems = new Map([
    ["not on one of GitHub's attachment hosts", elsewhere],
    [`past the limit of ${MAX_IMAGES} images`, attached.slice(wanted.length)],
  ]);
  for (const result of downloads) {
    if ("problem" in result) {
      problems.set(result.problem, [...(problems.get(result.problem) ?? []), result.address]);
      continue;
    }
    const name = `image-${earlier + names.size + 1}.${result.extension}`;
    await mkdir(folder, { recursive: true });
    await writeFile(join(folder, name), result.content);
    names.set(result.address, name);
  }
  return {
    request: {
      ...request,
      body: withFileNames(request.body, names),
      notes: request.notes.map((note) => withFileNames(note, names)),
    },
    omissions: [...problems].flatMap(([problem, [first, ...others]]) => {
      const more = others.length > 0 ? ` and ${others.length} more` : "";
      return first ? `The agents did not get the image \`${first.slice(0, 150)}\`${more}: ${problem}.` : [];
    }),
  };
}

/** For a run that moves between machines as an artifact. */
export async function copySavedImages(fromRun: string, toRun: string): Promise<void> {
  const from = new RunStore(fromRun).imagesFolder;
  if (existsSync(from)) await cp(from, new RunStore(toRun).imagesFolder, { recursive: true });
}

/**
 * A private repository's attachments are served only at the signed addresses in its rendered text, for five minutes.
 * If that text cannot be read, the plain addresses are tried, which is enough for a public repository.
 */
async function readRenderedText(repo: Repo, { number, linkedIssues = [] }: RunRequest): Promise<string> {
  const reads = [readCommentsHtml(repo, number), ...[number, ...linkedIssues].map((one) => readBodyHtml(repo, one))];
  const orNothing = (error: unknown): string | Promise<never> =>
    error instanceof GitHubError ? "" : Promise.reject(error);
  return (await Promise.all(reads.map((read) => read.catch(orNothing)))).flat().join("\n");
}

/** No request carries a token. Redirects are followed by hand, so that each address is checked before it is asked. */
async function download(firstAddress: string, server: string): Promise<Download> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  try {
    let address = firstAddress;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await fetch(address, { redirect: "manual", signal });
      if (response.ok) return await readImage(response);
      await response.body?.cancel();
      const location = response.headers.get("location");
      if (location === null) return { problem: `GitHub answered ${response.status}`, refused: true };
      address = new URL(location, address).href;
      if (!isAttachment(address, server)) {
        return { problem: `redirected away from GitHub's known attachment hosts, to \`${new URL(address).host}\`` };
      }
    }
    return { problem: "redirected too often" };
  } catch {
    return { problem: signal.aborted ? `not downloaded within ${TIMEOUT_MS / 1000} seconds` : "the download failed" };
  }
}

async function readImage({ body }: Response): Promise<Download> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > MAX_IMAGE_BYTES) return { problem: `larger than ${MAX_IMAGE_BYTES / 1e6} MB` };
    chunks.push(chunk);
  }
  const content = Buffer.concat(chunks);
  const extension = imageExtension(content);
  return extension ? { content, extension } : { problem: "not a PNG, JPEG, GIF or WebP file" };
}
