// Runs inside the sandbox: listens on each passed port, hands connections to that port's socket, and runs the command.
const { spawn } = require("node:child_process");
const events = require("node:events");
const net = require("node:net");
const { constants } = require("node:os");

const [sockets, ports, program, ...args] = process.argv.slice(1);

function listen(port, host) {
  const server = net.createServer({ allowHalfOpen: true, noDelay: true }, (near) => {
    const far = net.connect({ path: `${sockets}/${port}`, allowHalfOpen: true });
    near.on("error", () => far.destroy()).pipe(far);
    far.on("error", () => near.destroy()).pipe(near);
  });
  return events.once(server.listen(Number(port), host), "listening");
}

const listening = ports.split(",").flatMap((port) => [
  listen(port, "127.0.0.1").catch((error) => {
    console.error(`pdlc cannot pass port ${port} in (${error.code}). In sandbox.ports, use a port from 1024 up.`);
  }),
  // Some machines have no IPv6.
  listen(port, "::1").catch(() => {}),
]);

void Promise.all(listening).then(() => {
  spawn(program, args, { stdio: "inherit" })
    .on("error", (error) => {
      console.error(error.message);
      process.exit(127);
    })
    .on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
});
