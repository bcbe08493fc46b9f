import { placeOf } from "../gate/reading.ts";
import { code } from "./markdown.ts";

/** What every view needs besides the state. */
export interface Setting {
  /** The repository's web address. */
  url: string;
}

interface Place {
  file: string;
  line?: number;
  end?: number;
}

export function encodePath(file: string): string {
  const encode = (part: string): string =>
    encodeURIComponent(part).replace(/[()]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return file.split("/").map(encode).join("/");
}

/** `file:line`, linked to those lines of a commit. */
export function permalink({ url }: Setting, commit: string, { file, line, end }: Place): string {
  const plain = line && /\.md$/i.test(file) ? "?plain=1" : "";
  const lines = line ? `#L${line}${end && end > line ? `-L${end}` : ""}` : "";
  return `[${code(placeOf({ file, line }))}](${url}/blob/${encodePath(commit)}/${encodePath(file)}${plain}${lines})`;
}
