import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import * as z from "zod";
import { connect } from "../github/connect.ts";
import { readReply } from "../github/replies.ts";
import { InputError } from "../text/input-error.ts";

/** The code that GitHub sends back for a new App expires after an hour. */
const TIMEOUT_MS = 3600_000;

const registeredSchema = z.object({
  id: z.number(),
  pem: z.string(),
  webhook_secret: z.string().nullable(),
  html_url: z.string(),
});

export type Registered = z.output<typeof registeredSchema>;

interface Registration {
  /** app.yml, with the App's `url` and `hook_attributes`. */
  readonly manifest: object;
  /** GitHub's form for a new App, of an organisation or of the user. */
  readonly formUrl: string;
  readonly apiUrl: string;
  /** Called with the address that the user must open. */
  readonly onReady: (url: string) => void;
  /** Must store the credentials: GitHub shows them only once. */
  readonly saveCredentials: (app: Registered) => void;
}

/** Registers an App through GitHub's manifest flow. It serves a page on 127.0.0.1 until the App exists. */
export async function register({
  manifest,
  formUrl,
  apiUrl,
  onReady,
  saveCredentials,
}: Registration): Promise<Registered> {
  const state = randomBytes(16).toString("hex");
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  const origin = `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}`;
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<Registered>((resolve, reject) => {
      timer = setTimeout(
        () => reject(new InputError("No App was registered within an hour. Start again.")),
        TIMEOUT_MS,
      );
      server.on("request", async (request, response) => {
        const { pathname, searchParams } = new URL(request.url ?? "", origin);
        const code = searchParams.get("code");
        if (searchParams.get("state") !== state) return void response.writeHead(404).end();
        if (pathname !== "/registered" || code === null) {
          const page = formPage(`${formUrl}?state=${state}`, { ...manifest, redirect_url: `${origin}/registered` });
          return void response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
        }
        try {
          const octokit = connect(undefined, apiUrl);
          const app = await readReply(octokit.rest.apps.createFromManifest, { code }, registeredSchema);
          saveCredentials(app);
          response.writeHead(303, { location: `${app.html_url}/installations/new` }).end(() => resolve(app));
        } catch (error) {
          response.writeHead(502).end("The registration failed. The terminal says why.\n", () => reject(error));
        }
      });
      onReady(`${origin}/?state=${state}`);
    });
  } finally {
    clearTimeout(timer);
    server.close();
    server.closeAllConnections();
  }
}

function formPage(action: string, manifest: object): string {
  const escapeAttribute = (text: string): string => text.replace(/[&"<]/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return `<!doctype html>
<title>Register Swarmgate</title>
<form method="post" action="${escapeAttribute(action)}" style="font: 1.1rem system-ui; max-width: 34rem; margin: 4rem auto">
  <h1>Register Swarmgate</h1>
  <p>GitHub will ask you to name the App. Its key is then saved on this computer, and you choose its repositories.</p>
  <input type="hidden" name="manifest" value="${escapeAttribute(JSON.stringify(manifest))}">
  <button style="font: inherit">Continue on GitHub</button>
</form>
`;
}
