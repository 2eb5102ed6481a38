import { readFileSync } from "node:fs";
import { parse } from "yaml";
import type { App } from "./state.ts";

export const ACTIONS_APP: App = { id: 15368, slug: "github-actions", permissions: {}, events: [] };
export const COPILOT_APP: App = { id: 1143301, slug: "copilot-swe-agent", permissions: {}, events: [] };

export const botLogin = (app: App): string => `${app.slug}[bot]`;

/** The App as registered from the manifest that we ship, so a permission or event missing there fails a test. */
export function registeredApp(): App {
  const manifest = parse(readFileSync(new URL("../../../../app.yml", import.meta.url), "utf8"));
  return { id: 4242, slug: "swarmgate", permissions: manifest.default_permissions, events: manifest.default_events };
}
