// Which addresses are GitHub's attachments, and which files are images.

/** Each is named in full: anyone can register another bucket, or put a file on another githubusercontent.com host. */
const GITHUB_COM_HOSTS = [
  "https://user-images.githubusercontent.com",
  "https://private-user-images.githubusercontent.com",
  "https://github-production-user-asset-6210df.s3.amazonaws.com",
];
const SERVER_PATHS = /^\/(?:user-attachments\/assets|[\w.-]+\/[\w.-]+\/assets\/\d+|storage\/user\/\d+\/files)\/[\w-]+$/;

/** Markdown's image, or any other address. Punctuation at its end belongs to the sentence. */
const ADDRESS = /(!\[\]\()?(https?:\/\/[^\s<>()[\]"'`]*[\w/=-])/g;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/;

/** The formats that both providers' models read, by their first bytes. */
const FORMATS = {
  png: /^89504e470d0a1a0a/,
  jpg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

/** @param server where the repository is, such as `https://github.com`. */
export function isAttachment(address: string, server: string): boolean {
  const url = URL.parse(address);
  if (!url || url.username || url.password) return false;
  if (url.origin === server) return SERVER_PATHS.test(url.pathname);
  return server === "https://github.com" && GITHUB_COM_HOSTS.includes(url.origin);
}

/** The attachments in a text that `stripHiddenContent` has cleaned, and the images that it shows from elsewhere. */
export function imageAddresses(text: string, server: string): { attached: string[]; elsewhere: string[] } {
  const [attached, elsewhere] = [new Set<string>(), new Set<string>()];
  for (const [, isImage, address = ""] of text.matchAll(ADDRESS)) {
    if (isAttachment(address, server)) attached.add(address);
    else if (isImage) elsewhere.add(address);
  }
  return { attached: [...attached], elsewhere: [...elsewhere] };
}

export function withFileNames(text: string, names: ReadonlyMap<string, string>): string {
  return text.replace(ADDRESS, (_all, opening: string | undefined, address: string) =>
    [opening, names.get(address) ?? address].join(""),
  );
}

/** The address under which rendered HTML shows this attachment. Both hold the attachment's UUID. */
export function signedAddress(address: string, html: string, server: string): string | undefined {
  const id = UUID.exec(address)?.[0];
  if (id === undefined) return undefined;
  return [...html.matchAll(/ src="([^"]+)"/g)]
    .map(([, source = ""]) => source.replaceAll("&amp;", "&"))
    .find((source) => source.includes("?") && UUID.exec(source)?.[0] === id && isAttachment(source, server));
}

export function imageExtension(content: Buffer): string | undefined {
  const start = content.subarray(0, 12).toString("hex");
  return Object.entries(FORMATS).find(([, pattern]) => pattern.test(start))?.[0];
}
