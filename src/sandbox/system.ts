import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { type Mount, show } from "./mounts.ts";

// Every worktree is seen at the same paths, so editable installs and caches hold in its copies.
export const TREE = "/pdlc/work";
export const HOME = "/pdlc/home";
/** Never 0, whoever runs pdlc: PostgreSQL refuses root, and tar as root tries to change owners. */
export const USER_ID = "1000";

const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
/** The parts of /etc that a distribution's tools need, and that hold no credentials. */
const ETC =
  /^(alternatives|ld\.so\.cache|localtime|os-release|debian_version|services|protocols|mime\.types|fonts|java|java-\d+-\w+|\.java|chromium\.d|php|R|mono|crypto-policies|ca-certificates)$/;
const FURTHER = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/ca-trust",
  "/etc/pki/tls/certs",
  "/etc/maven/m2.conf",
  "/etc/maven/logging",
  "/var/cache/fontconfig",
  "/sys/devices/system/cpu",
];

/** The distribution's programs and settings, and an account of the sandbox's own. */
export function systemMounts(): Mount[] {
  const etc = readdirSync("/etc").filter((name) => ETC.test(name));
  return [
    ...PROGRAMS.filter((at) => existsSync(at)).map(
      (at): Mount => (lstatSync(at).isSymbolicLink() ? { kind: "link", at, to: readlinkSync(at) } : show(at)),
    ),
    ...[...etc.map((name) => `/etc/${name}`), ...FURTHER].filter((at) => existsSync(at)).flatMap(settings),
    // Java takes the home folder from here and not from HOME, so Maven's downloads would be lost otherwise.
    { kind: "text", at: "/etc/passwd", text: `pdlc:x:${USER_ID}:${USER_ID}:pdlc:${HOME}:/bin/sh\n` },
    { kind: "text", at: "/etc/group", text: `pdlc:x:${USER_ID}:\n` },
    // The kernel lets the host's root write its settings with no capability, and bubblewrap leaves them writable.
    ...(process.getuid?.() === 0 ? [show("/proc/sys")] : []),
  ];
}

function settings(at: string): Mount[] {
  if (at !== "/etc/chromium.d") return [show(at)];
  // Chromium's own sandbox cannot start inside this one. Debian's launcher reads its flags from this folder.
  return [{ kind: "text", at: `${at}/pdlc`, text: 'CHROMIUM_FLAGS="$CHROMIUM_FLAGS --no-sandbox"\n' }];
}
