import type { World } from "../support/world.ts";

/** Every title, body and comment that pdlc wrote on GitHub, as Markdown. */
export function postsOf({ github }: World): string[] {
  const isOwn = ({ author }: { author: string }) => ["github-actions[bot]", "pdlc[bot]"].includes(author);
  return [...github.issues(), ...github.pulls()].flatMap((thread) => {
    const reviews = github.reviews(thread.number);
    const posts = [thread, ...github.comments(thread.number), ...reviews, ...reviews.flatMap((one) => one.comments)];
    return posts.filter(isOwn).map(({ body }) => body ?? "");
  });
}

/** All that a reader of the repository could see: every object in git, each write to the API, and the jobs' output. */
export async function allThatWasShown({ github }: World): Promise<string> {
  return [
    await github.git("cat-file", "--batch-all-objects", "--batch"),
    JSON.stringify(github.requests.map(({ body }) => body)),
    // The runner masks what it knows, but pdlc must not count on that.
    ...github.jobs.flatMap(({ rawLog, summary }) => [rawLog.replace(/^::add-mask::.*/gm, ""), summary]),
  ].join("\n");
}
