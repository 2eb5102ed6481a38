import type { Probot } from "probot";
import { InputError } from "../text/input-error.ts";

const TIMEOUT_MS = 5000;

/** Another App's key would start well and then fail every event. An outage at GitHub must not stop a restart, though. */
export async function checkSignIn(probot: Probot): Promise<void> {
  const app = await probot.auth();
  await app.request("GET /app", { request: { signal: AbortSignal.timeout(TIMEOUT_MS) } }).catch((error: Error) => {
    if ("status" in error && error.status === 401) {
      throw new InputError(
        `GitHub does not accept APP_ID with this private key (${error.message}). Check that both belong to one App, that the key has not been deleted, and this machine's clock.`,
      );
    }
    probot.log.warn({ reason: error.message }, "GitHub did not confirm APP_ID and the private key; starting anyway");
  });
}
