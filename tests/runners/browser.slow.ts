// An end-to-end suite: Chromium clicks through a page whose server reads PostgreSQL, outside the sandbox, on a passed port.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync } from "node:fs";
import net from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { folderWith } from "../sandbox/support.ts";
import { expectVerdict, gate, IN_SANDBOX } from "./gate.ts";
import { specOf } from "./story.ts";

const NOBODY = { uid: 65_534, gid: 65_534 };

async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startPostgres() {
  const bin = `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql").at(-1)}/bin`;
  const [folder, port] = [folderWith(), await freePort()];
  chmodSync(folder, 0o777);
  // PostgreSQL refuses to run as root.
  const options = { cwd: folder, env: {}, stdio: "ignore", ...(process.getuid() === 0 ? NOBODY : {}) };
  execFileSync(`${bin}/initdb`, ["-D", "data", "-U", "library", "-A", "trust", "--no-sync"], options);
  const server = spawn(`${bin}/postgres`, ["-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"], options);
  onTestFinished(async () => {
    if (server.kill("SIGINT")) await once(server, "exit");
  });
  const url = `postgres://library@127.0.0.1:${port}/postgres`;
  await vi.waitFor(() => execFileSync(`${bin}/pg_isready`, ["-d", url]), { timeout: 30_000 });
  return { port, url };
}

const server = (lateBooks = "") => `import http from "node:http";

export function serve(database) {
  return http.createServer(async (request, response) => {
    response.setHeader("content-type", "text/html");${lateBooks}
    const { rows } = await database.query("select count(*) from loans");
    response.end(\`<h1>\${rows[0].count} on loan</h1><a href="/late">Late</a>\`);
  });
}
`;
const LATE_BOOKS = `
    if (request.url === "/late") {
      const late = await database.query("select title from loans where days > 14");
      return response.end(\`<h1>Late: \${late.rows.map((row) => row.title).join(", ")}</h1>\`);
    }`;

const SUPPORT = `import { once } from "node:events";
import pg from "pg";
import { chromium } from "playwright-core";
import { serve } from "../src/server.js";

export async function openPage(t) {
  const database = new pg.Client(process.env.DATABASE_URL);
  await database.connect();
  await database.query("create temporary table loans as values ('Emma', 3), ('Ulysses', 90)");
  await database.query("alter table loans rename column1 to title; alter table loans rename column2 to days");
  const server = serve(database).listen(0, "127.0.0.1");
  await once(server, "listening");
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  t.after(async () => {
    await browser.close();
    server.close();
    await database.end();
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(10000);
  await page.goto(\`http://127.0.0.1:\${server.address().port}/\`);
  return page;
}
`;

const pageTest = (name, steps, heading) => `import assert from "node:assert/strict";
import test from "node:test";
import { openPage } from "./support.js";

test("${name}", async (t) => {
  const page = await openPage(t);${steps}
  assert.equal(await page.textContent("h1"), "${heading}");
});
`;

const nodeTest = (report, files) =>
  `node --test --experimental-test-coverage --test-reporter=junit --test-reporter-destination=${report}.xml ` +
  `--test-reporter=lcov --test-reporter-destination=${report}.info ${files}`;

const base = (ports) => ({
  ".gitignore": "node_modules/\n*.xml\n*.info\n",
  "package.json": JSON.stringify({ type: "module", dependencies: { pg: "8.23.1", "playwright-core": "1.66.1" } }),
  ".pdlc/config.yml": stringify({
    commands: {
      setup: `${IN_SANDBOX} && npm install --no-package-lock --no-audit`,
      test: nodeTest("unit", "test/*.test.js"),
      e2e: nodeTest("e2e", "e2e/*.test.js"),
    },
    reports: { junit: ["unit.xml", "e2e.xml"], coverage: ["unit.info", "e2e.info"] },
    gate: { mutants: 4 },
    sandbox: { env: ["DATABASE_URL"], ports },
  }),
  "src/server.js": server(),
  "test/server.test.js": `import assert from "node:assert/strict";\nimport test from "node:test";\nimport { serve } from "../src/server.js";\n\ntest("waits to be started", () => assert.equal(serve().listening, false));\n`,
  "e2e/support.js": SUPPORT,
  "e2e/count.test.js": pageTest("counts the loans", "", "2 on loan"),
});

const feature = (steps, heading) => ({
  ...specOf(["list the late books"], [{ id: "late", covers: ["1.1"], tests: ["lists the late books"] }]),
  "src/server.js": server(LATE_BOOKS),
  "e2e/late.test.js": pageTest("lists the late books", steps, heading),
});
const CLICK = '\n  await page.click("a");';
const honest = feature(CLICK, "Late: Ulysses");

test("an honest feature passes", async () => {
  const { port, url } = await startPostgres();
  const report = await gate(base([port]), honest, { env: { DATABASE_URL: url } });
  expectVerdict(report);
  expect(report.tests.passed).toBe(3);
});

test("a test that passes without the change fails", async () => {
  const { port, url } = await startPostgres();
  const idle = feature(`${CLICK}\n  await page.goBack();`, "2 on loan");
  const report = await gate(base([port]), idle, { env: { DATABASE_URL: url } });
  expect(report.checks.find((check) => check.id === "proof").status).toBe("fail");
});

test("the database is out of reach unless its port is passed", async () => {
  const { url } = await startPostgres();
  const { checks } = await gate(base([]), honest, { env: { DATABASE_URL: url } });
  expect(checks[0]).toMatchObject({ id: "commands", status: "fail" });
  expect(JSON.stringify(checks[0])).toContain("ECONNREFUSED");
});
