import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["tests/install/*.slow.ts"], testTimeout: 900_000 } });
