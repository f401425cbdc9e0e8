// The offline cache as an npm registry. It lists only the versions that it holds, so a range resolves to one of them.
const fs = require("node:fs");
const http = require("node:http");
const semver = require("/opt/web/node_modules/npm/node_modules/semver");

const folder = `${__dirname}/..`;
const stock = new Map(Object.entries(require("../index.json")));
const TARBALL = /((?:@[^/]+\/)?([^/]+))\/-\/(?:@[^/]+\/)?\2-([^/]+)\.tgz$/;

function packument(name, host) {
  const versions = structuredClone(stock.get(name));
  for (const [version, { dist }] of Object.entries(versions)) {
    dist.tarball = `http://${host}/${name}/-/${name.split("/").pop()}-${version}.tgz`;
  }
  return JSON.stringify({ name, versions, "dist-tags": { latest: semver.rsort(Object.keys(versions))[0] } });
}

// Only a lock file makes npm ask for a tarball that is not listed. `onLocked` is told of each.
module.exports = (onLocked) =>
  http.createServer((request, response) => {
    const wanted = request.url.slice(1).replace(/%2f/gi, "/");
    const [, name, , version] = TARBALL.exec(wanted) ?? [];
    const file = `${folder}/tarballs/${name}@${version}.tgz`;
    if (stock.has(wanted)) {
      response.writeHead(200, { "content-type": "application/json" }).end(packument(wanted, request.headers.host));
    } else if (name && fs.existsSync(file)) {
      response.end(fs.readFileSync(file));
    } else {
      if (name) onLocked(`${name}@${version}`);
      response.writeHead(404).end();
    }
  });
