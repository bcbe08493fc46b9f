import type { Actions } from "../../actions/actions.ts";
import type { Hub } from "../hub.ts";
import type { Authored, Caller } from "../model.ts";

export interface Reply {
  status: number;
  json?: unknown;
  bytes?: Buffer;
  headers?: Record<string, string>;
}

/** A request that has passed the OpenAPI description. */
export interface Call {
  hub: Hub;
  actions: Actions;
  by: Caller;
  url: URL;
  accept: string;
  version: string;
  params: Record<string, any>;
  body: any;
  need: (scope: string, level: "read" | "write") => void;
}

/** Handlers by Octokit's name. A new one also needs its line in scripts/openapi-subset.mjs. */
export type Routes = Record<string, (call: Call) => Reply | Promise<Reply>>;

export const ok = (json: unknown): Reply => ({ status: 200, json });
export const created = (json: unknown): Reply => ({ status: 201, json });

export function page<T>({ url, params }: Call, items: T[], show: (items: T[]) => unknown = (slice) => slice): Reply {
  const size = Math.min(Math.max(params.per_page, 1), 100);
  const [current, last] = [Math.max(params.page, 1), Math.ceil(items.length / size)];
  const targets = {
    ...(current > 1 && { prev: current - 1, first: 1 }),
    ...(current < last && { next: current + 1, last }),
  };
  const links = Object.entries(targets).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", String(number));
    return `<${target.href}>; rel="${relation}"`;
  });
  const json = show(items.slice((current - 1) * size, current * size));
  return { status: 200, json, headers: links.length > 0 ? { link: links.join(", ") } : {} };
}

/** Applies the `state`, `since`, `sort` and `direction` parameters to things that are in order of creation. */
export function listed<T extends Authored & { state?: string }>({ params }: Call, things: T[], byDefault = "asc"): T[] {
  const { state = "all", since, sort, direction = byDefault } = params;
  const kept = things.filter(
    (thing) =>
      (state === "all" || thing.state === state) && (!since || Date.parse(thing.updatedAt) >= Date.parse(since)),
  );
  if (sort === "updated") kept.sort((one, other) => one.updatedAt.localeCompare(other.updatedAt));
  return direction === "desc" ? kept.reverse() : kept;
}
