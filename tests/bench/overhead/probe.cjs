// Loaded ahead of the bundle. Writes down when it asked git and GitHub, and the process's peak memory.
const { ChildProcess } = require("node:child_process");
const { subscribe } = require("node:diagnostics_channel");
const { readFileSync, writeFileSync } = require("node:fs");

const { PROBE_FILE, INPUT_JOB } = process.env;
const now = () => performance.timeOrigin + performance.now();

function watch() {
  const gits = [];
  const spawn = Reflect.get(ChildProcess.prototype, "spawn");
  ChildProcess.prototype.spawn = function (options) {
    if (options.file !== "git") return spawn.call(this, options);
    // Git itself says when it ended. A busy pdlc would notice that late, and so hide its own time.
    const trace = `${PROBE_FILE}.${process.pid}.${gits.length}`;
    options.envPairs.push(`GIT_TRACE2_EVENT=${trace}`);
    const from = now();
    const result = spawn.call(this, options);
    // The reader of objects stays open, mostly with nothing to do, so only its start counts as a wait.
    gits.push(options.args.includes("--batch") ? { from, to: now() } : { from, trace });
    return result;
  };
  const calls = [];
  let busyMs;
  subscribe("http.client.request.start", ({ request: { method, path } }) => {
    if (path.startsWith("/v1/messages")) busyMs ??= performance.now() - performance.nodeTiming.idleTime;
    else calls.push({ from: now(), method, path });
  });

  process.on("exit", () => {
    // getrusage would also count the memory of the process that started this one.
    const peakMiB = Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
    writeFileSync(
      PROBE_FILE,
      `${JSON.stringify({ startedAt: performance.timeOrigin, peakMiB, busyMs, gits, calls })}\n`,
      {
        flag: "a",
      },
    );
  });
}

if (INPUT_JOB === "work") watch();
