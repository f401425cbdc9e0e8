// stock.cjs WEB FOLDER [PACKAGE...]: adds the packages, or else the starter's, to the offline npm cache in FOLDER.
// WEB has Node, npm and Playwright. Images and host backends both use this. Only a native module's own code is run.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const [web, folder, ...wanted] = process.argv.slice(2);
const cacache = require(`${web}/node_modules/npm/node_modules/cacache`);
const index = `${folder}/index.json`;
const stock = fs.existsSync(index) ? JSON.parse(fs.readFileSync(index)) : {};
const work = fs.mkdtempSync(`${folder}/work-`);
const env = {
  ...process.env,
  PATH: `${web}/runtime/bin:${process.env.PATH}`,
  npm_config_cache: `${work}/cache`,
  npm_config_nodedir: `${web}/runtime`,
  npm_config_build_from_source: "true",
  CPATH: `${web}/runtime/include`,
  CFLAGS: "-O1", // SQLite compiles in a third of the time.
  JOBS: "max",
};

function npm(cwd, ...words) {
  const argv = [`${web}/node_modules/npm/bin/npm-cli.js`, ...words, "--no-audit", "--no-fund", "--loglevel=error"];
  if (spawnSync(process.execPath, argv, { cwd, env, stdio: "inherit" }).status !== 0) process.exit(1);
}

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function compile(project, home, id) {
  const built = `${folder}/built/${id}`;
  if (!fs.existsSync(`${home}/binding.gyp`) || fs.existsSync(`${home}/prebuilds`) || fs.existsSync(built)) return;
  console.log(`compiling ${id}, which needs g++, make and Python`);
  fs.rmSync(`${project}/node_modules/.bin/node-gyp`, { force: true }); // An old one fails on Python 3.12. npm has its own.
  npm(project, "rebuild", id, "--no-bin-links", "--ignore-scripts=false");
  for (const file of fs.readdirSync(home, { recursive: true })) {
    if (file.endsWith(".node") && !/obj\.target|node_modules/.test(file)) {
      write(`${built}/${file}`, fs.readFileSync(`${home}/${file}`));
    }
  }
}

async function add(packages) {
  console.log(`npm: ${packages.join(" ")}`);
  const project = fs.mkdtempSync(`${work}/project-`);
  write(`${project}/package.json`, "{}");
  npm(project, "install", "--ignore-scripts", "--include=optional", "--package-lock", "--save", ...packages);
  for (const [place, entry] of Object.entries(JSON.parse(fs.readFileSync(`${project}/package-lock.json`)).packages)) {
    if (!entry.integrity || entry.inBundle) continue;
    // The address is left out, since it may hold a password.
    const { resolved, integrity, dev, optional, devOptional, peer, ...manifest } = entry;
    const name = entry.name ?? place.split("node_modules/").pop();
    const id = `${name}@${entry.version}`;
    stock[name] = { ...stock[name], [entry.version]: { ...manifest, name, dist: { integrity } } };
    if (!fs.existsSync(`${project}/${place}`)) continue; // It is for another system.
    write(`${folder}/tarballs/${id}.tgz`, await cacache.get.byDigest(`${work}/cache/_cacache`, integrity));
    compile(project, `${project}/${place}`, id);
  }
}

function furnish() {
  fs.cpSync(`${__dirname}/bin`, `${folder}/bin`, { recursive: true });
  for (const name of fs.readdirSync(`${folder}/bin`)) fs.chmodSync(`${folder}/bin/${name}`, 0o755);
  for (const name of ["npm", "npx"]) fs.symlinkSync("npm.cjs", `${folder}/bin/${name}`);
  process.env.PLAYWRIGHT_BROWSERS_PATH = `${folder}/browsers`;
  const { registry } = require(`${web}/node_modules/playwright-core/lib/server/registry/index.js`);
  for (const name of ["chromium", "chromium-headless-shell"]) {
    const link = registry.findExecutable(name).executablePath();
    fs.mkdirSync(path.dirname(link), { recursive: true });
    fs.symlinkSync(path.relative(path.dirname(link), `${folder}/bin/chromium`), link);
  }
}

async function main() {
  if (!wanted.length) furnish();
  // One at a time, so that a task may list two versions of a package.
  for (const packages of wanted.length ? wanted.map((spec) => [spec]) : require("./starter.json")) await add(packages);
  write(index, JSON.stringify(stock));
  const ids = fs.readdirSync(`${folder}/tarballs`, { recursive: true }).filter((file) => file.endsWith(".tgz"));
  write(`${folder}/packages.txt`, ids.map((file) => `${file.slice(0, -4)}\n`).sort().join(""));
  fs.rmSync(work, { recursive: true });
}

main();
