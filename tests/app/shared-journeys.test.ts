// A sample of the journeys, in App mode. `npm run test:app` runs them all so.
process.env.PDLC_TEST_MODE = "app";
await import("../journeys/feature.test.ts");
await import("../journeys/authority.test.ts");
