import type { Project } from "../project.ts";
import type { Ecosystem, Hints } from "./recipe.ts";
import { uses, versionOf } from "./toolchains.ts";

const CODE = /\.(java|kt)$/;
const JACOCO = "org.jacoco:jacoco-maven-plugin";
const INIT_SCRIPT = "gradle/pdlc-reports.init.gradle";
const WITH_JACOCO = `// Makes every Java project write the coverage report that pdlc reads.
allprojects {
  pluginManager.withPlugin("java") {
    pluginManager.apply("jacoco")
    tasks.named("jacocoTestReport") {
      mustRunAfter("test")
      reports.xml.required.set(true)
    }
  }
}
`;

// Neither has a set-up command: they download as they go, so pdlc first runs their commands once with the network on.
export const maven: Ecosystem = {
  manifest: /^pom\.xml$/,
  recipe(project, hints) {
    const mvn = `${project.has("mvnw") ? "./mvnw" : "mvn"} -B`;
    const junit = "**/target/surefire-reports/TEST-*.xml";
    // A second agent in one JVM stops it.
    const agent = project.text("pom.xml").includes("prepare-agent") ? "" : ` ${JACOCO}:prepare-agent`;
    return {
      kind: "Java with Maven",
      setups: [],
      lints: [],
      tests: [
        { test: `${mvn}${agent} test ${JACOCO}:report`, junit, coverage: "**/target/site/jacoco/jacoco.xml" },
        { test: `${mvn} test`, junit },
      ],
      code: CODE,
      litter: ["target/"],
      toolchain: [java(project, hints)],
    };
  },
};

export const gradle: Ecosystem = {
  manifest: /^(build|settings)\.gradle(\.kts)?$/,
  recipe(project, hints) {
    const start = `${project.has("gradlew") ? "./gradlew" : "gradle"} --no-daemon --continue`;
    const junit = "**/build/test-results/test/TEST-*.xml";
    return {
      kind: "Java with Gradle",
      setups: [],
      lints: [],
      tests: [
        {
          test: `${start} --init-script ${INIT_SCRIPT} test jacocoTestReport`,
          junit,
          coverage: "**/build/reports/jacoco/test/jacocoTestReport.xml",
          reporter: project.has(INIT_SCRIPT) ? undefined : { name: "JaCoCo", files: { [INIT_SCRIPT]: WITH_JACOCO } },
        },
        { test: `${start} test`, junit },
      ],
      code: CODE,
      litter: [".gradle/"],
      toolchain: [java(project, hints)],
    };
  },
};

function java(project: Project, { ci }: Hints): string {
  return uses("java", { distribution: "temurin", "java-version": versionOf("java", project, ci) ?? "21" });
}
