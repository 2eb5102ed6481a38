import { startApp } from "../app/server.ts";
import { settingsFrom } from "../app/settings.ts";

export async function serveCommand(): Promise<void> {
  const app = await startApp(settingsFrom(process.env));
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => void app.stop());
}
