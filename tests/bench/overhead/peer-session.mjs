// Gives the peer's SDK one prompt. The program that it starts does the work; this process is its host.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, prompt] = process.argv.slice(2);
const entry = createRequire(join(folder, "package.json")).resolve("@anthropic-ai/claude-agent-sdk");
const { query } = await import(pathToFileURL(entry).href);

const peakOf = (pid) => Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

function childPeakMiB() {
  try {
    const [child] = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ");
    return peakOf(child);
  } catch {
    // It has ended.
    return 0;
  }
}

let peakMemoryMiB = 0;
const options = {
  model: "claude-sonnet-5-6",
  systemPrompt: { type: "preset", preset: "claude_code" },
  allowedTools: ["Read", "Edit", "Bash"],
};
for await (const message of query({ prompt, options })) {
  peakMemoryMiB = Math.max(peakMemoryMiB, childPeakMiB());
  if (message.type === "result" && message.is_error) throw new Error(JSON.stringify(message));
}
if (peakMemoryMiB === 0) throw new Error("The peer's memory could not be read.");
console.log(JSON.stringify({ startedAt: performance.timeOrigin, peakMemoryMiB, hostMemoryMiB: peakOf("self") }));
