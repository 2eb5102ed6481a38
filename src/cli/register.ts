import { accessSync, constants, existsSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { type Registered, register } from "../app/register.ts";
import { apiUrlFrom, ENV_FILE, WEBHOOK_PATH } from "../app/settings.ts";
import { GitHubError } from "../github/retry.ts";
import { InputError } from "../text/input-error.ts";
import { print, warn } from "./output.ts";

// The bundles in dist/ lie one level below the package's root.
const MANIFEST = new URL("../app.yml", import.meta.url);

export async function registerCommand({ url, org }: { readonly url?: string; readonly org?: string }): Promise<void> {
  if (url !== undefined && !(/^https?:\/\//.test(url) && URL.canParse(url))) {
    throw new InputError(
      "--url must be the address at which GitHub reaches your server, such as https://swarmgate.example.com.",
    );
  }
  if (org !== undefined && !/^[\w-]+$/.test(org)) throw new InputError("--org must be an organisation's login.");
  if (existsSync(ENV_FILE))
    throw new InputError(`${ENV_FILE} exists, and may hold another App's key. Move it, or use another folder.`);
  try {
    accessSync(".", constants.W_OK);
  } catch {
    throw new InputError("The App's key is saved in the current folder, which cannot be written to.");
  }

  const apiUrl = apiUrlFrom(process.env);
  const webUrl = apiUrl.replace(/\/api\/v3$/, "").replace("://api.", "://");
  const serverUrl = url?.replace(/\/+$/, "").replace(WEBHOOK_PATH, "");
  const app = await register({
    manifest: {
      ...parse(readFileSync(MANIFEST, "utf8")),
      url: serverUrl ?? webUrl,
      hook_attributes: { url: `${serverUrl ?? webUrl}${WEBHOOK_PATH}`, active: serverUrl !== undefined },
    },
    formUrl: `${webUrl}${org === undefined ? "" : `/organizations/${org}`}/settings/apps/new`,
    apiUrl,
    onReady: (address) => warn(`Open this in a browser on this computer: ${address}`),
    saveCredentials: (registered) =>
      writeFileSync(ENV_FILE, envFileText(registered, apiUrl), { mode: 0o600, flag: "wx" }),
  }).catch((error: unknown) => {
    throw error instanceof GitHubError
      ? new InputError(`${error.message}\nIf GitHub lists the new App, delete it, and start again.`)
      : error;
  });
  print(`App ${app.id} is registered. Its key is in ${ENV_FILE}; keep that file out of git.`);
  print(`Install it at ${app.html_url}/installations/new`);
  print(
    serverUrl
      ? "Then start it with `swarmgate serve`, in this folder."
      : "Its webhook is off. Give APP_ID and PRIVATE_KEY to the workflows.",
  );
}

/** The values have no quotes or line breaks, because Node and Docker read those differently in an env file. */
function envFileText({ id, pem, webhook_secret }: Registered, apiUrl: string): string {
  const settings = {
    APP_ID: id,
    PRIVATE_KEY: Buffer.from(pem).toString("base64"),
    WEBHOOK_SECRET: webhook_secret ?? "",
    GITHUB_API_URL: apiUrl,
  };
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
}
