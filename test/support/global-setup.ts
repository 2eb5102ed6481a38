import type { TestProject } from "vitest/node";
import { build } from "./build.ts";

/** Builds dist/ once for all test files, and again whenever watch mode reruns them. */
export default function setup(project: TestProject): void {
  const buildAll = () => build("cli", "action");
  buildAll();
  project.onTestsRerun(buildAll);
}
