// Serves dist/ to this machine.
import { readFileSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".wasm": "application/wasm" };

/** @param {number} port @returns {Promise<import("node:http").Server>} */
export function serve(port) {
  const server = createServer((request, response) => {
    const name = request.url.slice(1).split("?")[0] || "index.html";
    if (!readdirSync("dist").includes(name)) return response.writeHead(404).end();
    response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(readFileSync(`dist/${name}`));
  });
  return new Promise((resolve, reject) => server.on("error", reject).listen(port, "127.0.0.1", () => resolve(server)));
}

if (process.argv[1] === import.meta.filename) {
  const server = await serve(Number(process.env.PORT ?? 8080));
  console.log(`The playground is at http://127.0.0.1:${server.address().port}/`);
}
