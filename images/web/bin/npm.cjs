#!/usr/bin/env node
// npm and npx, with the offline cache as their registry. It is served from npm's own process.
const { spawnSync } = require("node:child_process");
const path = require("node:path");

const [program, words] = [path.basename(process.argv[1]), process.argv.slice(2)];
const start = () => require(`/opt/web/node_modules/npm/bin/${program}-cli.js`);
const LACKS = [
  /No matching version found for (.+)\.$/m,
  /'(@?[^'@]+@[^']*)' (?:is not in this registry|could not be found)/,
  /Found: \S+@undefined\n.*\n\s*(?:\w+ )?(\S+@".*") from/,
];
const UNLOCKED = "--no-package-lock";
let [errors, locked] = ["", ""];

function explain(code) {
  if (code && locked && !words.includes(UNLOCKED)) {
    console.error(`trialbox: the lock file was set aside, as the offline npm cache lacks its ${locked}`);
    const again = [...words.map((word) => (word === "ci" ? "install" : word)), UNLOCKED];
    process.exit(spawnSync(`${__dirname}/${program}`, again, { stdio: "inherit" }).status ?? 1);
  } else if (code) {
    const spec = LACKS.map((pattern) => pattern.exec(errors)?.[1]).find(Boolean);
    if (!spec) return;
    console.error(`trialbox: the offline npm cache lacks ${spec.replaceAll('"', "")}`);
    console.error(`Use what ${path.dirname(__dirname)}/packages.txt lists, or add it to the task's web_packages.`);
  }
}

Object.assign(process.env, {
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  npm_config_omit_lockfile_registry_resolved: "true",
  npm_config_replace_registry_host: "always",
  npm_config_script_shell: `${__dirname}/script-shell`,
});
if (program === "npm" && ["run", "start", "test"].includes(words[0])) {
  start();
} else {
  process.on("log", (level, ...parts) => level === "error" && (errors += `${parts.join(" ")}\n`));
  const server = require("./registry.cjs")((id) => (locked ||= id));
  server.keepAliveTimeout = 0;
  server.on("connection", (socket) => socket.unref());
  server.unref().listen(0, "127.0.0.1", () => {
    process.env.npm_config_registry = `http://127.0.0.1:${server.address().port}/`;
    process.on("exit", explain);
    start();
  });
}
