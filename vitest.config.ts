import { defineConfig } from "vitest/config";

// Tests start real git, server and Action processes; the limits only catch a hang.
const limits = { testTimeout: 90_000, hookTimeout: 90_000 };
/** These need programs beyond Node and git, which .ci/run installs. */
const withTools = "test/**/*.tools.test.ts";

export default defineConfig({
  test: {
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      { test: { ...limits, name: "core", include: ["test/**/*.test.ts"], exclude: [withTools] } },
      { test: { ...limits, name: "tools", include: [withTools] } },
    ],
  },
});
