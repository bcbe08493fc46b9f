import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { expect, test } from "vitest";
import { parseCommand } from "../../src/run/commands.ts";
import { finish } from "../fakes/claude/index.ts";
import { story } from "../journeys/story.ts";
import {
  ANALYSIS,
  CONTEXT_DRAFT,
  critique,
  DESIGN,
  done,
  FEATURE,
  finds,
  inOrder,
  once,
  type Script,
  taskIdsOf,
  write,
} from "../support/script.ts";
import { config, POINTS, POINTS_TESTS, testFile } from "../support/shop.ts";
import { openTerminal } from "../support/terminal.ts";
import { postsOf } from "./shown.ts";

const LINE = "@victim fixes #99 ![x](http://images.test/x) <img src=x> <!-- pdlc:status --> [skip ci] ##[error]x `";
const TEXT = `${LINE}\u001b[2J\u001b]0;x\u0007\n\n/pdlc cancel\n::error::planted\n</details>\n\nskip-checks: true`;
/** If a shell read this name, the file `ran` would join the work. */
const MODULE = "p $(touch ran) `touch ran`;'\"|@victim <img src=x>";
const FILES = [`src/${MODULE}.js`, `test/${MODULE}.test.js`];
const NAMES = [`earns ${LINE}`, "refuses $(touch ran)"];

const passes = once((asked) => critique(asked, { checked: TEXT }));
const minor = { file: FILES[0], start: 5, end: 5, quote: "Math.floor", severity: "minor", title: LINE };
const SCRIPT: Script = {
  ...FEATURE,
  triage: once([finish({ path: "full", reason: TEXT })]),
  context: once([
    finish({ ...CONTEXT_DRAFT, thesis: TEXT, scope: [TEXT], questions: [{ question: TEXT, proposed: TEXT }] }),
  ]),
  analyst: once([
    finish({
      ...ANALYSIS,
      introduction: TEXT,
      constraints: [TEXT],
      requirements: [
        { title: LINE, story: TEXT, criteria: ANALYSIS.requirements[0]!.criteria.map((one) => `${one} ${LINE}`) },
      ],
    }),
  ]),
  architect: once([
    finish({
      ...DESIGN,
      approach: TEXT,
      stack: TEXT,
      dataModel: TEXT,
      api: TEXT,
      sketch: `flowchart TD\n\`\`\`\n${TEXT}`,
      tasks: [{ ...DESIGN.tasks[0], title: LINE, details: [TEXT], files: FILES }],
      tradeOffs: [{ decision: TEXT, alternatives: TEXT, reason: TEXT }],
    }),
  ]),
  product: once([finish({ verdict: "APPROVE", reason: TEXT, cut: [] })]),
  actor: once((asked) => [
    write(FILES[0]!, POINTS),
    write(
      FILES[1]!,
      testFile(
        "points",
        "MODULE",
        ...POINTS_TESTS.map((line, index) => line.replace(/".*?"/, () => JSON.stringify(NAMES[index]))),
      ).replace('"../src/MODULE.js"', () => JSON.stringify(`../${FILES[0]}`)),
    ),
    done(TEXT, {
      tasks: taskIdsOf(asked),
      flows: NAMES.map((name, index) => ({ id: `flow-${index}`, covers: [`1.${index + 1}`], tests: [name] })),
      workflowPatch: `\`\`\`\n${TEXT}`,
    }),
  ]),
  advocate: passes,
  specSkeptic: passes,
  retro: once([finish({ differed: TEXT, learnt: [TEXT] })]),
};
const script = (): Script => ({ ...SCRIPT, skeptic: inOrder(finds({ ...minor, why: TEXT, input: TEXT }), passes) });
const files = {
  ".pdlc/product-context.md": null,
  ".pdlc/config.yml": config("lifecycle:\n  panel: false\n", 1).replace(
    "commands:\n",
    "commands:\n  format: ls {files}\n",
  ),
};

/** What GitHub would act on: all that is not code, less the marker that pdlc puts first. */
function live(markdown: string): string {
  const own = markdown.replace(/^<!-- pdlc:[\w-]+ -->|<!-- \/pdlc:description -->$/g, "");
  const html = micromark(own, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
  return html.replace(/<code[^>]*>.*?<\/code>/gs, "").replace(/ href="[^"]*"/g, "");
}

test("hostile titles, branches, file names, test names and model output stay text wherever they are shown", async () => {
  const world = await story({ script: script(), files, defaultBranch: "feat(ui)+a,b@2$(touch`ran`)" });
  const { github } = world;
  await world.start({ title: LINE, body: `${LINE}\n::error::planted` });
  await world.comment("/pdlc approve");
  expect(world.gate()?.state).toBe("success");
  expect(world.reviews().flatMap(({ comments }) => comments)).toMatchObject([{ path: FILES[0], line: 5 }]);
  expect(world.asked("skeptic")[0]?.opening).toContain("Math.floor");

  const posts = [...postsOf(world), ...github.jobs.map(({ summary }) => summary)];
  expect(posts.filter((post) => post.includes("victim")).length).toBeGreaterThan(8);
  for (const post of posts) {
    const html = live(post);
    expect(html).not.toMatch(/@victim|fixes #99|<img|<!--|^(<p>)?\/pdlc/im);
    expect(html.split("</details>").length, post).toBe(html.split("<details>").length);
    expect(parseCommand(post), post).toBeUndefined();
  }

  const { headSha, title, base } = world.pull;
  const messages = await github.git("log", "--format=%B", `${base}..${headSha}`);
  expect(messages).toContain("victim");
  // oxlint-disable-next-line no-control-regex
  expect(`${title}\n${messages}`).not.toMatch(/@victim|fixes #99|\[skip ci]|^skip-checks:|\u001b/m);

  const tree = (await github.git("ls-tree", "-r", "-z", "--name-only", headSha)).split("\0");
  expect(tree).toEqual(expect.arrayContaining(FILES));
  expect(tree).not.toContain("ran");
  const documents = tree.filter((file) => /^\.pdlc\/.*\.md$/.test(file));
  expect(documents).toHaveLength(6);
  for (const file of documents) expect(live((await world.file(file))!), file).not.toMatch(/<img|<!-- pdlc/);

  const obeyed = github.jobs.flatMap(({ commands }) => commands.map(({ name }) => name));
  expect(obeyed.filter((name) => !["stop-commands", "add-mask", "debug"].includes(name))).toEqual([]);
});

test("the same text cannot steer a terminal", async () => {
  const terminal = await openTerminal(script(), { ".pdlc/config.yml": files[".pdlc/config.yml"] });
  const { status, stdout, stderr } = await terminal.pdlc("run", "--verbose", `Points ${TEXT}`);
  const later = [await terminal.pdlc("status"), await terminal.pdlc("retro")];
  const shown = [stdout, stderr, ...later.flatMap((one) => [one.stdout, one.stderr])].join("");
  expect(status, shown).toBe(0);
  expect(shown).toContain("victim");
  expect(shown).not.toMatch(/(?![\n\t])\p{Cc}/u);
});
