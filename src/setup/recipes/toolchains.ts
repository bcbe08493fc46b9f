import type { Ci } from "../ci.ts";
import type { Project } from "../project.ts";

const PINS = {
  node: "actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0",
  python: "actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0",
  go: "actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0",
  java: "actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0",
  install: "taiki-e/install-action@ba47c86ac325773530516bb756137ac718732518 # v2.86.5",
};

/** No step keeps a cache: a job that runs a model's code must not fill one that the default branch reads. */
export function uses(action: keyof typeof PINS, inputs: Record<string, string | boolean>): string {
  const lines = Object.entries(inputs).map(([name, value]) => `    ${name}: ${JSON.stringify(value)}`);
  return [`- uses: ${PINS[action]}`, "  with:", ...lines].join("\n");
}

/** The jobs check nothing out, so a version file's contents go into the workflow. */
export function versionOf(tool: string, project: Project, ci: Ci): string | undefined {
  const files = [`.${tool}-version`, ...(tool === "node" ? [".nvmrc"] : [])];
  const written = files.map((file) => /^v?(\d[\d.]*|lts\/[a-z*]+)\s*$/m.exec(project.text(file))?.[1]).find(Boolean);
  return written ?? ci.versions.get(tool);
}
