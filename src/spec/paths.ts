import { posix } from "node:path";
import { groupBy, unique } from "../core/lists.ts";
import { normalise } from "../core/text.ts";

const EXTENSION =
  /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|swift|rb|php|cs|c|h|cc|cpp|hpp|scala|exs?|dart|lua|vue|svelte|astro|sh|ps1|sql|s?css|html?|mdx?|json|ya?ml|toml|xml|ini|cfg|txt|proto|graphql|prisma|tf|gradle|mod|lock|csproj)$/;
const PRODUCT = /^(?:node|next|nuxt|vue|react|express|nest|three|chart|d3|ember|alpine)\.js$/i;
const TOKEN = /[\p{Script=Latin}\d_@$~*./\\:[\]+-]+/gu;
const COMMON_NAMES = new Set([
  "index",
  "main",
  "test",
  "tests",
  "types",
  "utils",
  "readme",
  "design",
  "requirements",
  "tasks",
  "spec",
]);

/** The files and folders that prose names. `and/or`, URLs, routes and `config.value` are not paths. */
export function pathsIn(text: string): string[] {
  const paths = (text.match(TOKEN) ?? []).flatMap((token) => {
    if (token.length > 300 || token.includes("://")) return [];
    const path = token
      .replace(/^[*[:]+(?![./])|(?::\d[\d:-]*)?[.:\]]*(?:(?<![/*])\*+)?[.:]*$/g, "")
      .replaceAll("\\_", "_")
      .replaceAll("\\", "/")
      .replace(/^\.\//, "");
    return isPath(path) ? [path] : [];
  });
  return unique(paths);
}

function isPath(path: string): boolean {
  if (path.includes(":") || PRODUCT.test(path) || /^\.\w+$/.test(path)) return /^\.(?:env|\w+ignore|\w+rc)$/.test(path);
  if (EXTENSION.test(path) || /(?:^|\/)(?:Dockerfile|Makefile|Gemfile)$/.test(path)) return true;
  return /^[\w.]/.test(path) && /\w\/(?:\*{0,2}|[^/]*\w\.[a-z]{1,10})$/.test(path);
}

/** The design's paths, with those in a drawn tree joined to their folders. */
function pathsInDesign(design: string): string[] {
  let folders: { column: number; path: string }[] = [];
  return normalise(design)
    .split("\n")
    .flatMap((line) => {
      const [, drawing = "", name = ""] = /^([\s│├└─|`+-]*)(\S*)/.exec(line) ?? [];
      folders = folders.filter(({ column }) => column < drawing.length && !/^\s*```/.test(line));
      const path = (folders.at(-1)?.path ?? "") + name;
      if (path.length < 300 && /^[\w.@[\]()/-]+\/$/.test(name)) folders.push({ column: drawing.length, path });
      return pathsIn(path === name ? line : path);
    })
    .filter((path) => !path.endsWith("/") && !path.includes("*"));
}

const nameKey = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** What the design and the tasks say about where files are. */
export class FilePlan {
  private readonly byBasename: Map<string, string[]>;
  private readonly byName: Map<string, string[]>;

  constructor(design: string, named: readonly string[]) {
    const planned = unique(pathsInDesign(design));
    this.byBasename = groupBy(unique([...planned, ...named]), (path) => posix.basename(path));
    this.byName = groupBy(planned, (path) => nameKey(posix.basename(path).split(".")[0] ?? ""));
  }

  /** `App.tsx` and `src/App.tsx` are one file. A name that fits many paths stays as it is written. */
  resolve(path: string): string[] {
    const known = this.byBasename.get(posix.basename(path)) ?? [];
    const longer = known.length > 20 ? [] : known.filter((other) => other.endsWith(`/${path}`));
    return longer.length > 0 ? longer : [path];
  }

  /** The planned files that are named after a word of the text, as `cart-store.ts` is after `CartStore`. */
  namedIn(text: string): string[] {
    const names = (text.match(/[A-Za-z][\w-]{3,}/g) ?? []).map(nameKey).filter((name) => !COMMON_NAMES.has(name));
    return unique(names).flatMap((name) =>
      (this.byName.get(name) ?? []).slice(0, 20).flatMap((path) => this.resolve(path)),
    );
  }
}
