import { GitError } from "./git.ts";
import type { Objects } from "./objects.ts";

interface TreeEntry {
  mode: string;
  id: string;
}

/** A path, and what is to be there. Undefined removes a file. */
export type TreeEdit = [path: string, entry: TreeEntry | undefined];

/** By name, with a character for each byte, so that a name which is not UTF-8 survives. */
type Folder = Map<string, TreeEntry>;

const FOLDER = "40000";
const ID_BYTES = 20;
/** What git keeps out of a tree, with the spellings that Windows takes for `.git`. */
const FORBIDDEN = /(^|\/)\.{0,2}(\/|$)|\0|(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)/i;

/** What a commit or tree holds at each of some paths, folders aside. */
export async function entriesAt(objects: Objects, treeish: string, paths: readonly string[]): Promise<TreeEdit[]> {
  const folders = new Map<string, Promise<Folder>>();
  const entryAt = async (path: string): Promise<TreeEdit> => {
    let entry: TreeEntry | undefined = { mode: FOLDER, id: treeish };
    for (const name of namesOf(path)) {
      if (entry?.mode !== FOLDER) return [path, undefined];
      const folder: Promise<Folder> = folders.get(entry.id) ?? readFolder(objects, entry.id);
      folders.set(entry.id, folder);
      entry = (await folder).get(name);
    }
    return [path, entry?.mode === FOLDER ? undefined : entry];
  };
  return Promise.all(paths.map(entryAt));
}

/** The tree of `treeish` (or an empty one) after some edits. Only the folders on their way are read. */
export async function treeWith(
  objects: Objects,
  treeish: string | undefined,
  edits: readonly TreeEdit[],
): Promise<string> {
  const refused = edits.find(([path]) => FORBIDDEN.test(path));
  if (refused) throw new GitError(["write-tree"], `Ignoring path ${refused[0]}`);
  const steps = edits.map(([path, entry]) => ({ names: namesOf(path), entry }));
  return writeFolder(objects, await edited(objects, treeish, steps));
}

async function edited(
  objects: Objects,
  treeish: string | undefined,
  edits: readonly { names: string[]; entry: TreeEntry | undefined }[],
): Promise<Folder> {
  const folder: Folder = treeish ? await readFolder(objects, treeish) : new Map();
  const below = new Map<string, (typeof edits)[number][]>();
  for (const {
    names: [name = "", ...names],
    entry,
  } of edits) {
    if (names.length > 0) (below.get(name) ?? below.set(name, []).get(name))?.push({ names, entry });
    else if (entry) folder.set(name, entry);
    else if (folder.get(name)?.mode !== FOLDER) folder.delete(name);
  }
  for (const [name, inner] of below) {
    const was = folder.get(name);
    const id = was?.mode === FOLDER ? was.id : undefined;
    const now = await edited(objects, id, inner);
    if (now.size > 0) folder.set(name, { mode: FOLDER, id: await writeFolder(objects, now) });
    else if (id) folder.delete(name);
  }
  return folder;
}

async function readFolder(objects: Objects, treeish: string): Promise<Folder> {
  const { content } = await readTree(objects, treeish);
  const folder: Folder = new Map();
  for (let at = 0; at < content.length; ) {
    const [space, end] = [content.indexOf(" ", at), content.indexOf(0, at)];
    if (space < 0 || end < space) throw new GitError(["cat-file"], `the tree of ${treeish} is damaged`);
    // Some old tools wrote a folder's mode with a leading zero.
    const mode = content.toString("latin1", at, space).replace(/^0+/, "");
    at = end + 1 + ID_BYTES;
    folder.set(content.toString("latin1", space + 1, end), { mode, id: content.toString("hex", end + 1, at) });
  }
  return folder;
}

export async function readTree(objects: Objects, treeish: string): Promise<{ id: string; content: Buffer }> {
  const tree = await objects.read(`${treeish}^{tree}`);
  if (!tree) throw new GitError(["cat-file"], `not a tree object: ${treeish}`);
  return tree;
}

/** Git sorts a folder as if its name ended in a slash. */
function writeFolder(objects: Objects, folder: Folder): Promise<string> {
  const rows = [...folder].map(([name, { mode, id }]) => ({
    key: mode === FOLDER ? `${name}/` : name,
    bytes: [Buffer.from(`${mode} ${name}\0`, "latin1"), Buffer.from(id, "hex")],
  }));
  rows.sort((one, other) => (one.key < other.key ? -1 : 1));
  return objects.write("tree", Buffer.concat(rows.flatMap(({ bytes }) => bytes)));
}

function namesOf(path: string): string[] {
  return Buffer.from(path).toString("latin1").split("/");
}
