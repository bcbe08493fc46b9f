// A pull request's conversation, as plain text and as a web page.
import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import type { GitHub } from "../fakes/github/index.ts";

interface Post {
  heading: string;
  body: string;
  threads: { place: string; resolved: boolean; bodies: string[] }[];
}

function postsOf(github: GitHub, number: number): Post[] {
  const pull = github.pull(number);
  const opening = { heading: `${pull.author} opened this pull request`, body: pull.body ?? "", threads: [] };
  const rest = github.timeline(number).flatMap((item): Post[] => {
    if (item.kind === "commit") return [];
    if (item.kind === "comment") return [{ heading: `${item.author} commented`, body: item.body, threads: [] }];
    const threads = item.comments.map(({ path, line, resolved, body, replies }) => ({
      place: `${path}:${line}`,
      resolved: resolved === true,
      bodies: [body, ...replies.map((reply) => reply.body)],
    }));
    return [{ heading: `${item.author} reviewed`, body: item.body, threads }];
  });
  return [opening, ...rest];
}

function verdictOf(github: GitHub, number: number): string {
  const pull = github.pull(number);
  const gate = github.status(pull.headSha, "pdlc/gate");
  return `${pull.merged ? "Merged" : pull.draft ? "Draft" : "Open"}. pdlc/gate is ${gate?.state ?? "missing"}: ${gate?.description ?? ""}`;
}

/** Folded sections stay folded, as they are on GitHub. */
export function conversationText(github: GitHub, number: number): string {
  const plain = (body: string) =>
    body
      .replace(/<!--.*?-->\n?/g, "")
      .replace(/<details><summary>(.*?)<\/summary>[\s\S]*?<\/details>/g, "▸ $1")
      .replace(/\[(`[^`]*`|[^\]]*)\]\([^)]*\)/g, "$1")
      .replace(/<\/?sub>|\*\*|\u200b/g, "")
      .replace(/\\([^\w\s])/g, "$1")
      .trim();
  const indented = (text: string, by: string) => text.replace(/^/gm, by);
  const posts = postsOf(github, number).map(({ heading, body, threads }) =>
    [
      `┌ ${heading}`,
      indented(plain(body), "│ "),
      ...threads.map(({ place, resolved, bodies }) =>
        indented(`\n${place}${resolved ? " (resolved)" : ""}\n${bodies.map(plain).join("\n\n")}`, "│     "),
      ),
    ].join("\n"),
  );
  return [`#${number} ${github.pull(number).title}`, ...posts, verdictOf(github, number)].join("\n\n");
}

const STYLE = `
body { font: 14px/1.5 system-ui, sans-serif; color: #1f2328; max-width: 860px; margin: 0 auto; padding: 16px; overflow-wrap: anywhere }
article { border: 1px solid #d1d9e0; border-radius: 6px; margin: 16px 0 }
article > header { background: #f6f8fa; border-bottom: 1px solid #d1d9e0; color: #59636e; padding: 6px 14px }
article > div { padding: 0 14px }
article article { margin: 12px 14px }
code { background: #eff1f3; border-radius: 4px; font-size: 85%; padding: 2px 4px }
pre { background: #f6f8fa; overflow-x: auto; padding: 12px } pre code { background: none; padding: 0 }
table { border-collapse: collapse; display: block; overflow-x: auto; overflow-wrap: normal } td, th { border: 1px solid #d1d9e0; padding: 4px 10px }
details { margin: 12px 0 } a { color: #0969da; text-decoration: none }
aside { background: #fff8c5; border-radius: 6px; padding: 8px 14px }`;

/** The page loads nothing, so Mermaid graphs, which GitHub draws, are shown as their source. */
export function conversationPage(github: GitHub, number: number, note: string): string {
  const text = (words: string) => words.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  const html = (markdown: string) =>
    `<div>${micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] })}</div>`;
  const card = (heading: string, inner: string) => `<article><header>${text(heading)}</header>${inner}</article>`;
  const posts = postsOf(github, number).map(({ heading, body, threads }) =>
    card(
      heading,
      html(body) +
        threads
          .map(({ place, resolved, bodies }) =>
            card(`${place}${resolved ? " · resolved" : ""}`, bodies.map(html).join("<hr>")),
          )
          .join(""),
    ),
  );
  const title = text(`${github.pull(number).title} #${number}`);
  return `<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style><aside>${text(note)}</aside><h1>${title}</h1><p>${text(verdictOf(github, number))}</p>
${posts.join("\n")}</html>\n`;
}
