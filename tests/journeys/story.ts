import { onTestFailed, onTestFinished } from "vitest";
import { openWorld, type WorldOptions } from "../support/world.ts";

/** A world that lasts for one test. A failure shows what pdlc said and what its jobs printed. */
export async function story(options: WorldOptions = {}) {
  const world = await openWorld(options);
  const { github } = world;
  onTestFailed(() => {
    const said = [...github.issues(), ...github.pulls()].flatMap(({ number }) =>
      world.said(number).map((text) => text.slice(0, 1500)),
    );
    console.log([...github.jobs.map(({ name, log }) => `--- ${name}\n${log}`), world.app?.log(), ...said].join("\n"));
  });
  onTestFinished(() => world.close());
  return world;
}
