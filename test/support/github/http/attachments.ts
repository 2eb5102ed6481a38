import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { RepoState } from "../model/state.ts";
import type { World } from "../model/world.ts";

/** How long GitHub's signed addresses last. */
const SIGNED_SECONDS = 300;

type Attachment = { repo: RepoState; content: Buffer; redirectTo?: string; signatures: Map<string, number> };

const attachments = new Map<string, Attachment>();

/** Returns the address that GitHub puts in the text. */
export function attach(repo: RepoState, content: Buffer, redirectTo?: string): string {
  const id = randomUUID();
  attachments.set(id, { repo, content, redirectTo, signatures: new Map() });
  return `${repo.world.url}/user-attachments/assets/${id}`;
}

function signed(world: World, id: string, { signatures }: Attachment): string {
  const jwt = randomUUID();
  signatures.set(jwt, world.now + SIGNED_SECONDS);
  return `${world.url}/storage/user/1/files/${id}?v=1&jwt=${jwt}`;
}

/** Of a text's HTML, only the images: this repository's attachments, at signed addresses. */
export function bodyHtml(repo: RepoState, body: string): string {
  return [...attachments]
    .filter(([id, attachment]) => attachment.repo === repo && body.includes(id))
    .map(([id, attachment]) => `<img src="${signed(repo.world, id, attachment).replace("&", "&amp;")}">`)
    .join("");
}

export const isAttachmentRequest = ({ url = "" }: IncomingMessage) => /^\/(user-attachments|storage)\//.test(url);

/** A public repository's plain address redirects to a signed one. A private one's is not found, even with a token. */
export function serveAttachment(world: World, incoming: IncomingMessage, response: ServerResponse): void {
  const { pathname, searchParams } = new URL(world.url + incoming.url);
  if (incoming.headers.authorization) world.problems.push(`${pathname}: a token was sent to an attachment host`);
  const id = pathname.split("/").at(-1) ?? "";
  const attachment = attachments.get(id);
  const isPlain = pathname.startsWith("/user-attachments/");
  const expires = attachment?.signatures.get(searchParams.get("jwt") ?? "") ?? 0;
  if (!attachment || (isPlain ? !attachment.repo.isPublic : expires < world.now)) response.writeHead(404).end();
  else if (isPlain) response.writeHead(302, { location: signed(world, id, attachment) }).end();
  else if (attachment.redirectTo) response.writeHead(302, { location: attachment.redirectTo }).end();
  else response.writeHead(200, { "content-type": "image/png" }).end(attachment.content);
}
