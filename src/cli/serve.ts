import { startApp } from "../app/server.ts";
import { settingsFrom } from "../app/settings.ts";

export async function serveCommand(): Promise<void> {
  const app = await startApp(settingsFrom(process.env));
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void app.stop());
  // GitHub does not send again what it could not deliver while the server was down.
  await app.sweep();
}
