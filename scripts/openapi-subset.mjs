// Writes the part of GitHub's OpenAPI description that the stand-in checks requests against.
// The whole package is about 400 MB, so install @octokit/openapi@24.0.0 outside the project, then run:
//   node scripts/openapi-subset.mjs <its folder>
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

const OPERATIONS = {
  actions: `create-workflow-dispatch get-workflow-run list-workflow-runs list-workflow-runs-for-repo
    list-jobs-for-workflow-run download-job-logs-for-workflow-run get-workflow get-repo-variable
    list-repo-organization-variables get-repo-secret get-repo-public-key create-or-update-repo-secret
    list-repo-organization-secrets get-github-actions-permissions-repository
    get-github-actions-default-workflow-permissions-repository
    set-github-actions-default-workflow-permissions-repository`,
  apps: `get-authenticated get-repo-installation create-installation-access-token list-webhook-deliveries
    redeliver-webhook-delivery`,
  checks: "create update list-for-ref",
  git: "list-matching-refs create-commit",
  issues: `get create update list-for-repo list-events list-comments get-comment create-comment update-comment
    list-sub-issues add-sub-issue list-dependencies-blocked-by list-dependencies-blocking add-blocked-by-dependency
    get-label create-label`,
  pulls: `create get list update create-review list-reviews list-review-comments list-comments-for-review
    create-reply-for-review-comment`,
  reactions: "create-for-issue create-for-issue-comment",
  repos: `get get-collaborator-permission-level create-commit-status get-combined-status-for-ref
    list-commit-statuses-for-ref list-pull-requests-associated-with-commit get-branch-rules get-branch get-content
    create-repo-ruleset`,
};
const PROSE = new Set(["description", "title", "example", "examples"]);

/** A schema less its prose. The keys of `properties` are field names, and stay whatever they are. */
function strip(schema) {
  if (Array.isArray(schema)) return schema.map(strip);
  if (schema === null || typeof schema !== "object") return schema;
  // Ajv refuses `nullable` with no `type` beside it.
  if (schema.nullable && !schema.type) return { anyOf: [{ type: "null" }, strip({ ...schema, nullable: undefined })] };
  const kept = Object.entries(schema).filter(([key]) => !PROSE.has(key) && !key.startsWith("x-"));
  return Object.fromEntries(kept.map(([key, value]) => [key, key === "properties" ? stripEach(value) : strip(value)]));
}

function stripEach(schemas) {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, strip(schema)]));
}

const folder = process.argv[2];
if (!folder) throw new Error("Give the folder of @octokit/openapi.");
const read = (file) => readFileSync(path.join(folder, file), "utf8");
const missing = new Set(
  Object.entries(OPERATIONS).flatMap(([topic, names]) => names.split(/\s+/).map((name) => `${topic}/${name}`)),
);
const operations = {};
for (const [template, methods] of Object.entries(JSON.parse(read("generated/api.github.com.deref.json")).paths)) {
  for (const [method, { operationId, parameters = [], requestBody }] of Object.entries(methods)) {
    if (!missing.delete(operationId)) continue;
    operations[operationId] = {
      method: method.toUpperCase(),
      path: template,
      parameters: parameters.map((parameter) => ({
        name: parameter.name,
        in: parameter.in,
        required: parameter.required,
        multiSegment: parameter["x-multi-segment"],
        schema: strip(parameter.schema),
      })),
      body: strip(requestBody?.content["application/json"].schema),
    };
  }
}
if (missing.size > 0) throw new Error(`The description has no operation named ${[...missing].join(", ")}.`);

const { name, version } = JSON.parse(read("package.json"));
const subset = { source: `${name} ${version}, from github/rest-api-description`, licence: read("LICENSE"), operations };
writeFileSync(new URL("../tests/fakes/github/openapi.json", import.meta.url), `${JSON.stringify(subset)}\n`);
