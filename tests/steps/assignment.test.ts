import { expect, test } from "vitest";
import { actorBrief, actorPack } from "../../src/steps/assignment.ts";
import { Log } from "../support/log.ts";
import { checkout } from "../support/repository.ts";

test("an Actor gets what its tests' helpers import, and the date in its brief alone", async () => {
  const { main, repository } = checkout({
    "index.js": 'require("./lib/deep.js");\n',
    "lib/deep.js": "deep\n",
    "test/a.test.js": 'require("./helper.js");\n',
    "test/helper.js": 'require("..");\n',
  });
  const { state, policy } = new Log({});
  const clock = { now: () => Date.parse("2031-05-06T12:00:00Z") };
  const context: any = { repository, head: main, trunk: main, state, config: policy.config, clock };
  const job: any = { kind: "feedback", files: ["test/a.test.js"] };

  const { pack, own } = await actorPack(context, job, main, []);
  expect(own.join("").match(/(?<=<file name=")[^"]+/g)).toEqual(["test/a.test.js", "test/helper.js", "index.js"]);
  const mending = { kind: "qa", files: [], text: '- `npm test` exited 1: see\n- lib/deep.js:1: "deep" failed.' } as any;
  expect((await actorPack(context, mending, main, [])).own.join("")).toMatch(/<\/layout><file name="lib\/deep.js">/);
  expect([...pack, ...own].join("")).not.toContain("2031");
  expect(actorBrief(context, job, { tasks: [], criteria: [] } as any, [])).toContain("Today is 2031-05-06.");
});
