import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { explain, messageOf, PdlcError } from "../core/errors.ts";
import { normalise } from "../core/text.ts";
import { App } from "./app.ts";
import { keepCatchingUp } from "./catch-up.ts";
import { register } from "./register.ts";
import { Server } from "./server.ts";
import { readSettings, type Settings } from "./settings.ts";

/** Orchestrators commonly kill a process 30 seconds after asking it to stop. */
const GRACE_MS = 25_000;

async function serve(settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const app = await App.open(settings, env);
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
  const saved = existsSync(".env") ? parseEnv(normalise(readFileSync(".env", "utf8"))) : {};
  const env = { ...saved, ...process.env };
  const settings = readSettings(env);
  await (env.APP_ID ? serve(settings, env) : register(settings));
} catch (error) {
  console.error(explain(error));
  process.exitCode = 2;
}
