// Loaded ahead of the bundle. Writes down how long the process waited on git and GitHub, and its peak memory.
const { ChildProcess } = require("node:child_process");
const { subscribe } = require("node:diagnostics_channel");
const { readFileSync, writeFileSync } = require("node:fs");
const { performance } = require("node:perf_hooks");

const { PROBE_FILE, INPUT_JOB, GITHUB_SERVER_URL } = process.env;
const awaited = new Set();
const moments = [];
let idleBefore = 0;
let waitedMs = 0;
let startingGitMs = 0;

/** Only time with nothing to do is waiting, so work that overlaps a request still counts as work. */
function note(change) {
  const { idleTime } = performance.nodeTiming;
  if (awaited.size > 0) waitedMs += idleTime - idleBefore;
  idleBefore = idleTime;
  change();
  moments.push({ at: performance.now(), waitedMs, startingGitMs });
}

function watch() {
  const spawn = Reflect.get(ChildProcess.prototype, "spawn");
  ChildProcess.prototype.spawn = function (options) {
    const start = performance.now();
    const result = spawn.call(this, options);
    if (options.file !== "git") return result;
    // The call blocks until the system has started git.
    startingGitMs += performance.now() - start;
    note(() => awaited.add(this));
    this.once("close", () => note(() => awaited.delete(this)));
    return result;
  };
  subscribe("undici:request:create", ({ request }) =>
    note(() => request.origin === GITHUB_SERVER_URL && awaited.add(request)),
  );
  for (const end of ["trailers", "error"])
    subscribe(`undici:request:${end}`, ({ request }) => note(() => awaited.delete(request)));

  process.on("exit", () => {
    // getrusage would also count the memory of the process that started this one.
    const peakMiB = Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]) / 1024;
    const record = { startedAt: performance.timeOrigin, peakMiB, moments };
    writeFileSync(PROBE_FILE, `${JSON.stringify(record)}\n`, { flag: "a" });
  });
}

if (INPUT_JOB === "work") watch();
