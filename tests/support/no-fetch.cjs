// Loaded ahead of the bundle. Fails a job that has paid for Node's own fetch.
process.on("exit", () => {
  if (!process.moduleLoadList.some((name) => name.includes("undici"))) return;
  console.log("This job loaded Node's fetch.");
  process.exitCode = 1;
});
