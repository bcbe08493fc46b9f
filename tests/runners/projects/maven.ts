import { once } from "node:events";
import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import http from "node:http";
import path from "node:path";
import { onTestFinished } from "vitest";
import { IN_SANDBOX } from "../gate.ts";
import { pascal, type Project } from "../story.ts";

const REPOSITORY = "/usr/share/maven-repo";

/** Debian's Maven repository on a loopback port, which only an online command can reach. */
async function mirror() {
  const server = http.createServer((request, response) => {
    readFile(path.join(REPOSITORY, new URL(request.url, "http://mirror").pathname)).then(
      (bytes) => response.end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

function plugin(name, configuration = "") {
  const artifact = `maven-${name}-plugin`;
  const versions = readdirSync(`${REPOSITORY}/org/apache/maven/plugins/${artifact}`);
  const newest = versions.toSorted((one, other) => one.localeCompare(other, "en", { numeric: true })).at(-1);
  return `<plugin><artifactId>${artifact}</artifactId><version>${newest}</version><configuration>${configuration}</configuration></plugin>`;
}

const pom = () => `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>test.example</groupId><artifactId>lending</artifactId><version>1.0</version>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency>
  </dependencies>
  <build><plugins>
    ${plugin("resources")}
    ${plugin("compiler", "<release>11</release>")}
    ${plugin("surefire", "<argLine>-javaagent:${user.home}/jacocoagent.jar=destfile=target/jacoco.exec,append=false,includes=lending.*</argLine>")}
  </plugins></build>
</project>
`;

// Debian has JaCoCo's Ant task, and not its Maven plugin.
const REPORT = `<project default="report">
  <taskdef resource="org/jacoco/ant/antlib.xml">
    <classpath><fileset dir="/usr/share/java" includes="org.jacoco.*.jar asm-all.jar"/></classpath>
  </taskdef>
  <target name="report"><report>
    <executiondata><file file="target/jacoco.exec"/></executiondata>
    <structure name="lending"><classfiles><fileset dir="target/classes"/></classfiles></structure>
    <xml destfile="target/jacoco.xml"/>
  </report></target>
</project>
`;

const rule = ([condition, value]) => `    if (${condition}) {\n      return ${value};\n    }\n`;
const method = (fn) =>
  `\n  static int ${fn.name}(int n) {\n${fn.rules.map(rule).join("")}    return ${fn.otherwise};\n  }\n`;

function testMethod(type, { name, fn, arg, gives }) {
  const call = `${type}.${fn}(${arg})`;
  return `\n  @Test\n  public void test${pascal(name)}() {\n    ${gives === undefined ? call : `assertEquals(${gives}, ${call})`};\n  }\n`;
}

/** Setup downloads nothing, so every plugin comes when the test command first needs it. */
export const maven = async (): Promise<Project> => ({
  config: {
    commands: {
      setup: `${IN_SANDBOX} && cd && jar xf /usr/share/java/org.jacoco.agent.jar jacocoagent.jar`,
      test: "mvn -B -q -s .mvn/settings.xml test && ANT_OPTS=-XX:TieredStopAtLevel=1 ant -q",
    },
    reports: { junit: "target/surefire-reports/TEST-*.xml", coverage: "target/jacoco.xml" },
    gate: { mutants: 4 },
  },
  files: {
    ".gitignore": "target/\n",
    "pom.xml": pom(),
    "build.xml": REPORT,
    ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",
    ".mvn/settings.xml": `<settings><mirrors><mirror><id>debian</id><mirrorOf>*</mirrorOf><url>${await mirror()}</url></mirror></mirrors></settings>\n`,
  },
  module(name, fns, cases) {
    const type = pascal(name);
    const imports = "import static org.junit.Assert.assertEquals;\n\nimport org.junit.Test;\n";
    return {
      [`src/main/java/lending/${type}.java`]: `package lending;\n\nfinal class ${type} {\n  private ${type}() {}\n${fns.map(method).join("")}}\n`,
      [`src/test/java/lending/${type}Test.java`]: `package lending;\n\n${imports}\npublic class ${type}Test {${cases.map((test) => testMethod(type, test)).join("")}}\n`,
    };
  },
  nameOf: (test, module) => `lending.${pascal(module)}Test::test${pascal(test.name)}`,
});

/** Classes that setup left must not stand in for source that the gate has taken away. */
export async function compilingSetup(): Promise<Project> {
  const project = await maven();
  project.config.commands.setup += " && cd /pdlc/work && mvn -B -q -s .mvn/settings.xml test-compile";
  return project;
}
