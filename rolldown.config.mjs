import { readFileSync } from "node:fs";
import { defineConfig } from "rolldown";

// Prompts and templates stay readable files, and are imported as text with the suffix that Vite uses.
const rawText = {
  name: "raw-text",
  load(id) {
    if (!id.endsWith("?raw")) return null;
    return { code: readFileSync(id.slice(0, -"?raw".length), "utf8"), moduleType: "text" };
  },
};

export default defineConfig({
  input: { action: "src/action/main.ts", cli: "src/cli/main.ts" },
  platform: "node",
  plugins: [rawText],
  output: {
    dir: process.env.PDLC_DIST ?? "dist",
    cleanDir: true,
    format: "esm",
    minify: true,
    chunkFileNames: "[name]-[hash].js",
  },
});
