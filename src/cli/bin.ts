#!/usr/bin/env node
import manifest from "../../package.json" with { type: "json" };

// Loading the argument parser takes almost as long as starting Node, and scripts ask for the version often.
if (process.argv.length === 3 && process.argv[2] === "--version") process.stdout.write(`${manifest.version}\n`);
else await import("./main.ts");
