// Writes swarm.schema.json from src/config/schema.ts.
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Node 20 cannot import TypeScript, so the generator is bundled in memory first.
const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("../src/config/json-schema.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
});
const { configJsonSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
await writeFile(new URL("../swarm.schema.json", import.meta.url), `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
