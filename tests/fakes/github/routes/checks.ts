import { ACTIONS_APP_ID } from "../app.ts";
import { checkJson, writeCheck } from "../checks.ts";
import { found, Refusal } from "../refusal.ts";
import { noSuchCommit } from "../statuses.ts";
import { type Call, created, ok, page, type Routes } from "./route.ts";

function writingApp({ hub, by, need }: Call): number {
  if (!by.permissions) throw new Refusal(403, "You must authenticate via a GitHub App.");
  need("checks", "write");
  return by.job ? ACTIONS_APP_ID : hub.app!.id;
}

export const checkRoutes: Routes = {
  async "checks.create"(call) {
    const { hub, by, body } = call;
    const appId = writingApp(call);
    if ((await hub.bare.resolve(body.head_sha)) !== body.head_sha) throw noSuchCommit(body.head_sha);
    const check = writeCheck({ id: hub.nextId(), sha: body.head_sha, name: body.name, appId }, body);
    hub.checks.push(check);
    await hub.emit({ name: "check_run", by, payload: { action: "created", check_run: checkJson(hub, check) } });
    return created(checkJson(hub, check));
  },

  "checks.update"(call) {
    const check = found(call.hub.checks.find(({ id }) => id === call.params.check_run_id));
    if (check.appId !== writingApp(call))
      throw new Refusal(403, "This check run can only be modified by the GitHub App that created it.");
    return ok(checkJson(call.hub, writeCheck(check, call.body)));
  },

  async "checks.listForRef"(call) {
    const { hub, params } = call;
    call.need("checks", "read");
    const sha = found(await hub.bare.resolve(params.ref));
    const all = hub.checks
      .filter((one) => one.sha === sha && one.name === (params.check_name ?? one.name))
      .filter(({ appId }) => appId === (params.app_id ?? appId));
    const latest = new Map(all.map((one) => [`${one.appId} ${one.name}`, one]));
    const shown = (params.filter === "all" ? all : [...latest.values()]).map((one) => checkJson(hub, one)).reverse();
    return page(call, shown, (check_runs) => ({ total_count: shown.length, check_runs }));
  },
};
