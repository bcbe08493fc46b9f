import { defineConfig } from "vitest/config";

export default defineConfig({
  test: { include: ["tests/runners/*.{test,slow}.ts"], testTimeout: 900_000, hookTimeout: 300_000, maxWorkers: "100%" },
});
