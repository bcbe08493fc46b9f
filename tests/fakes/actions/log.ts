export interface Command {
  name: string;
  properties: Record<string, string>;
  message: string;
}

const KNOWN = `add-mask add-matcher add-path debug echo endgroup error group notice remove-matcher save-state set-env
  set-output stop-commands warning`.split(/\s+/);
const SHOWN = ["endgroup", "error", "group", "notice", "warning"];

function unescape(text: string): string {
  return text.replace(/%(0D|0A|25|3A|2C|3B|5D)/g, (code) => decodeURIComponent(code));
}

/** `::name::` counts after leading white space, and the older `##[name]` anywhere in a line. */
function parseCommand(line: string, names: string[]): Command | undefined {
  const forms = [
    { match: /^\s*::(\S+?)(?: (.*?))?::(.*)$/s.exec(line), separator: "," },
    { match: /##\[([^\] ]+)(?: ([^\]]*))?\](.*)$/s.exec(line), separator: ";" },
  ];
  for (const { match, separator } of forms) {
    const [, written = "", settings = "", message = ""] = match ?? [];
    const name = names.find((known) => known.toLowerCase() === written.toLowerCase());
    if (!name) continue;
    const pairs = settings.split(separator).flatMap((pair) => {
      const [, key, value = ""] = /^\s*([^=]+)=(.*)$/.exec(pair) ?? [];
      return key ? [[key, unescape(value)]] : [];
    });
    return { name, properties: Object.fromEntries(pairs), message: unescape(message) };
  }
  return undefined;
}

/** Reads a job's output as the runner does. A secret is masked only from the moment that it is known. */
export class Log {
  text = "";
  raw = "";
  readonly commands: Command[] = [];
  readonly #secrets = new Set<string>();
  #resumeToken: string | undefined;

  addSecret(secret: string): void {
    for (const part of [secret, ...secret.split(/[\r\n]/)]) if (part.trim()) this.#secrets.add(part.trim());
  }

  mask(text: string): string {
    return [...this.#secrets].reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
  }

  /** A line from the runner itself. */
  say(line: string): void {
    this.text += `${this.mask(line)}\n`;
  }

  /** A line from a step. */
  hear(line: string): void {
    this.raw += `${line}\n`;
    const command = parseCommand(line, this.#resumeToken ? [this.#resumeToken] : KNOWN);
    if (!command) return this.say(line);
    if (this.#resumeToken) {
      this.#resumeToken = undefined;
      return;
    }
    this.commands.push(command);
    if (command.name === "add-mask") this.addSecret(command.message);
    if (command.name === "stop-commands") this.#resumeToken = command.message;
    if (SHOWN.includes(command.name)) this.say(`##[${command.name}]${command.message}`);
  }

  endStep(): void {
    this.#resumeToken = undefined;
  }
}
