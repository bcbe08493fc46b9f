import { type Ecosystem, formatOnly, plainCalls, unlessPresent, words } from "./recipe.ts";
import { uses } from "./toolchains.ts";

const [JUNIT, PROFILE] = ["junit-go.xml", "cover.out"];

export const go: Ecosystem = {
  manifest: /^go\.(mod|work)$/,
  recipe(project, hints) {
    const isWorkspace = project.has("go.work");
    const packages = isWorkspace ? "$(go list -m -f '{{.Dir}}/...')" : "./...";
    const tags = / (-tags[= ]\S+)/.exec(plainCalls(hints, /^go test\b/)[0] ?? "")?.[1];
    const flags = words(tags, `-coverprofile=${PROFILE}`, !isWorkspace && "-coverpkg=./...", packages);
    const reporter = {
      name: "gotestsum",
      setup: unlessPresent("gotestsum", "go install gotest.tools/gotestsum@v1.13.0"),
    };
    return {
      kind: isWorkspace ? "Go workspace" : "Go",
      setups: ["go mod download"],
      build: `go build ${packages}`,
      lints: [`go vet ${packages}`],
      tests: [
        // Outside the sandbox, what `go install` writes may not be on the PATH.
        ...["gotestsum", '"$(go env GOPATH)/bin/gotestsum"'].map((program) => ({
          test: `${program} --junitfile ${JUNIT} -- ${flags}`,
          junit: JUNIT,
          coverage: PROFILE,
          reporter,
        })),
        { test: `go test ${flags}`, coverage: PROFILE },
      ],
      e2e: hints.e2e?.startsWith("go test ") ? [hints.e2e.replace("go test", `gotestsum --junitfile ${JUNIT} --`)] : [],
      format: formatOnly("go", "gofmt -w"),
      code: /\.go$/,
      litter: [],
      // The newest Go builds older modules, and an older one could not build gotestsum.
      toolchain: [uses("go", { "go-version": "stable", cache: false })],
    };
  },
};
