// Prints the public surface of a built release, to be kept as its surface.json: `npx tsx record.ts PACKAGE_FOLDER`.
import { resolve } from "node:path";
import { observeSurface } from "./surface.ts";

console.log(JSON.stringify(await observeSurface(resolve(process.argv[2])), null, 2));
