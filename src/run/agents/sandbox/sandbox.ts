import type { Program } from "../launch.ts";

/** What one process may touch, besides the system and the user's toolchains. */
interface Access {
  readonly folder: string;
  readonly readOnly: boolean;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
}

/** Turns a program into one that runs confined. */
export type Sandbox = (program: Program, access: Access) => Program;
