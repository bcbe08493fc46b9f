// Node compiles all that a file imports before it runs any of it. These parts cost a job's start the most.
const LIBRARIES = {
  "markdown-parser": /node_modules[\\/](micromark|mdast-util-)/,
  "yaml-parser": /node_modules[\\/]yaml[\\/]/,
  octokit: /node_modules[\\/]@octokit[\\/]/,
};
const BUILT_IN = ["crypto", "zlib", "fs/promises"];

const LATE = `(?:node:)?(?:${BUILT_IN.join("|")})|\\./(?:${Object.keys(LIBRARIES).join("|")})-[^"]+`;
const IMPORT = new RegExp(`^(?:const|let) (\\w+) = (require\\("(?:${LATE})"\\));$`, "gm");

/** Gives each library a file of its own. */
export const lateGroups = Object.entries(LIBRARIES).map(([name, test]) => ({ name, test }));

/** In a CommonJS bundle, loads those files when they are first used. Loading them has no other effect. */
export const onFirstUse = {
  name: "on-first-use",
  renderChunk(code) {
    let result = code;
    for (const [line, name, load] of code.matchAll(IMPORT)) {
      result = result
        .replace(line, () => `const ${name} = new Proxy({}, { get: (held, key) => (held[key] ??= ${load}[key]) });`)
        .replace(new RegExp(`^${name} = \\S+\\(${name}, 1\\);$`, "m"), "");
      if (new RegExp(`^${name} = |\\b${name}\\.default\\b`, "m").test(result))
        this.error(`${load} is loaded at its first use, so import from it by name.`);
    }
    return result;
  },
};
