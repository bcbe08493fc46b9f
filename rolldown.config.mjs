import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { defineConfig } from "rolldown";
import { licences } from "./scripts/licences.mjs";
import { lateGroups, onFirstUse } from "./scripts/on-first-use.mjs";

// Prompts and templates stay readable files, and are imported as text with the suffix that Vite uses.
const rawText = {
  name: "raw-text",
  load(id) {
    if (!id.endsWith("?raw")) return null;
    return { code: readFileSync(id.slice(0, -"?raw".length), "utf8"), moduleType: "text" };
  },
};

// Parsers are WebAssembly files in their makers' packages. The bundle gets a copy of each, with its licence.
const wasmFiles = {
  name: "wasm-files",
  transform: {
    filter: { id: /syntax-parser\.ts$/ },
    handler(code, id) {
      return code.replace(/"([\w-]+)\/([\w-]+\.wasm)"/g, (_, owner, fileName) => {
        const path = createRequire(id).resolve(`${owner}/${fileName}`);
        const licence = readFileSync(join(dirname(path), "LICENSE"));
        this.emitFile({ type: "asset", fileName: `parsers/${fileName}`, source: readFileSync(path) });
        this.emitFile({ type: "asset", fileName: `parsers/${fileName}.LICENSE`, source: licence });
        return JSON.stringify(`./parsers/${fileName}`);
      });
    },
  },
};

// The SDK gets pdlc's `fetch`, but would load Node's by naming its classes. pdlc sends it no form, file or stream.
const withoutNodeFetch = {
  name: "without-node-fetch",
  transform: {
    filter: { id: /@anthropic-ai[\\/]sdk[\\/].*\.mjs$/ },
    handler: (code) =>
      [
        `import { Headers } from ${JSON.stringify(join(import.meta.dirname, "src/net/headers.ts"))};`,
        "class FormData {}",
        code.replace(/globalThis\.(ReadableStream|Blob) &&/g, "false &&"),
      ].join("\n"),
  },
};

const output = {
  dir: process.env.PDLC_DIST ?? "dist",
  format: "esm",
  minify: true,
  // One other character makes V8 hold a whole file at two bytes to a character.
  charset: "ascii",
  chunkFileNames: "[name]-[hash].js",
};

export const settings = {
  platform: "node",
  // The same parser as ES modules, of which the bundle keeps only what is used.
  resolve: {
    alias: { yaml: join(dirname(createRequire(import.meta.url).resolve("yaml/package.json")), "browser/index.js") },
  },
  // web-tree-sitter holds an eval for C code that embeds JavaScript, which no grammar does.
  checks: { eval: false },
  // The toolkit imports an HTTP client that pdlc never calls, and which would be most of what a job loads.
  treeshake: {
    moduleSideEffects: [
      { test: /node_modules[\\/](@actions|undici|tunnel)[\\/]/, sideEffects: false },
      { external: true, sideEffects: false },
    ],
  },
  plugins: [rawText, wasmFiles, withoutNodeFetch, licences],
  output,
};

// Built with the others, the Action would be cut into some seventy files, and a job pays for each that it opens.
export default defineConfig([
  {
    ...settings,
    input: { action: "src/action/main.ts" },
    plugins: [...settings.plugins, onFirstUse],
    output: {
      ...output,
      cleanDir: true,
      // Node loads CommonJS sooner, since it need not start its loader of modules.
      format: "cjs",
      entryFileNames: "[name].cjs",
      chunkFileNames: "[name]-[hash].cjs",
      dynamicImportInCjs: false,
      codeSplitting: { groups: lateGroups },
    },
  },
  { ...settings, input: { app: "src/app/main.ts", cli: "src/cli/bin.ts" } },
]);
