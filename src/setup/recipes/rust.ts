import { dataIn, valueAt } from "../project.ts";
import { chain, type Ecosystem, plainCalls, type TestPlan, unlessPresent, words } from "./recipe.ts";
import { uses } from "./toolchains.ts";

const NEXTEST_FILE = ".config/nextest.toml";
const PROFILE = '[profile.pdlc.junit]\npath = "junit.xml"\n';

export const rust: Ecosystem = {
  manifest: /^Cargo\.toml$/,
  recipe(project, hints) {
    const isWorkspace = valueAt(dataIn(project, "Cargo.toml"), "workspace") !== undefined;
    const features = / (--all-features|--features[= ][\w,-]+)/.exec(
      plainCalls(hints, /^cargo (test|nextest)\b/)[0] ?? "",
    )?.[1];
    const scope = words(isWorkspace && "--workspace", features);
    // nextest leaves the examples in doc comments out.
    const docs = project.files.some((file) => /(^|\/)src\/lib\.rs$/.test(file)) && words("cargo test --doc", scope);
    const settings = project.text(NEXTEST_FILE);
    const files = settings.includes("profile.pdlc")
      ? undefined
      : { [NEXTEST_FILE]: settings ? `${settings}\n${PROFILE}` : PROFILE };
    const plan = (command: string, tools: string[], coverage?: string): TestPlan => ({
      test: chain(words("NEXTEST_PROFILE=pdlc cargo", command, scope, "--no-fail-fast"), docs),
      junit: "target/nextest/pdlc/junit.xml",
      coverage,
      reporter: {
        name: tools.join(" and "),
        setup: chain(...tools.map((tool) => unlessPresent(tool, `cargo install --locked ${tool}`))),
        files,
      },
    });
    const lints = plainCalls(hints, /^cargo (clippy|fmt .*--check)/);
    const pinned = project.text("rust-toolchain.toml") + project.text("rust-toolchain");
    const channel = /^(?:channel *= *")?(stable|beta|nightly[\d-]*|\d[\d.]+)"?$/m.exec(pinned)?.[1] ?? "stable";
    return {
      kind: isWorkspace ? "Rust workspace" : "Rust",
      setups: ["cargo fetch"],
      lints,
      tests: [
        plan(
          "llvm-cov nextest --lcov --output-path lcov-rust.info",
          ["cargo-nextest", "cargo-llvm-cov"],
          "lcov-rust.info",
        ),
        plan("nextest run", ["cargo-nextest"]),
        { test: words("cargo test", scope) },
      ],
      format: lints.some((lint) => lint.startsWith("cargo fmt")) ? "cargo fmt --all" : undefined,
      code: /\.rs$/,
      litter: ["target/"],
      toolchain: [
        `- run: rustup toolchain install ${channel} --profile default --component llvm-tools`,
        uses("install", { tool: "cargo-nextest,cargo-llvm-cov" }),
      ],
    };
  },
};
