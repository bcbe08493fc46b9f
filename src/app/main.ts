import { existsSync } from "node:fs";
import { explain, messageOf, PdlcError } from "../core/errors.ts";
import { App } from "./app.ts";
import { keepCatchingUp } from "./catch-up.ts";
import { register } from "./register.ts";
import { Server } from "./server.ts";
import { readSettings, type Settings } from "./settings.ts";

/** Orchestrators commonly kill a process 30 seconds after asking it to stop. */
const GRACE_MS = 25_000;

async function serve(settings: Settings): Promise<void> {
  const app = await App.open(settings, process.env);
  const { log } = app.probot;
  await app.identity().catch((error: unknown) => {
    const { status = 401 } = error as { status?: number };
    if (status >= 500) return log.warn({ reason: messageOf(error) }, "GitHub does not answer yet.");
    throw new PdlcError(`The App cannot sign in: ${messageOf(error)}.`, "Check APP_ID, the private key and GHE_HOST.");
  });
  const server = new Server(app);
  const port = await server.start();
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      log.info("Stopping.");
      stopping.abort();
      server.stop();
      setTimeout(() => process.exit(1), GRACE_MS).unref();
    });
  }
  log.info({ port, url: settings.url }, "Listening.");
  await keepCatchingUp(app, stopping.signal);
}

try {
  if (existsSync(".env")) process.loadEnvFile();
  const settings = readSettings(process.env);
  await (process.env.APP_ID ? serve(settings) : register(settings));
} catch (error) {
  console.error(explain(error));
  process.exitCode = 2;
}
