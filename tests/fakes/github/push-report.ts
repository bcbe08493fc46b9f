// Git's own server and GitHub's word a rejected push differently.
const FLUSH = Buffer.from("0000");
const REPORT_BAND = 1;

/** The contents of git's length-prefixed packets. */
function packetsOf(bytes: Buffer): Buffer[] {
  const packets: Buffer[] = [];
  for (let at = 0; at < bytes.length; ) {
    const size = Number.parseInt(bytes.toString("latin1", at, at + 4), 16);
    if (size > 4) packets.push(bytes.subarray(at + 4, at + size));
    at += Math.max(size, 4);
  }
  return packets;
}

function packet(content: Buffer): Buffer {
  return Buffer.concat([Buffer.from((content.length + 4).toString(16).padStart(4, "0")), content]);
}

function reasonFor(message: string): string {
  if (message.startsWith("GH013")) return "push declined due to repository rule violations";
  return message.startsWith("GH006") ? "protected branch hook declined" : message;
}

/** `refused` holds the update hook's lines, `<ref>: <message>`. `givesUp` is GitHub's own trouble, which passes. */
export function inGitHubsWords(reply: Buffer, refused: string[], givesUp: boolean): Buffer {
  const packets = packetsOf(reply);
  const report = Buffer.concat(packets.flatMap((one) => (one[0] === REPORT_BAND ? [one.subarray(1)] : [])));
  if (!report.includes("ng refs/")) return reply;
  const lines = packetsOf(report).map((line) => {
    const [, ref, reason] = /^ng (\S+) (.*)/.exec(line.toString()) ?? [];
    if (!ref) return line;
    const message = refused.find((one) => one.startsWith(`${ref}: `))?.slice(ref.length + 2);
    const plain = reason === "atomic push failure" ? "atomic transaction failed" : reason;
    return Buffer.from(`ng ${ref} ${givesUp ? "failure" : message ? reasonFor(message) : plain}\n`);
  });
  const reworded = Buffer.concat([Buffer.of(REPORT_BAND), ...lines.map(packet), FLUSH]);
  return Buffer.concat([...packets.filter((one) => one[0] !== REPORT_BAND), reworded].map(packet).concat(FLUSH));
}
