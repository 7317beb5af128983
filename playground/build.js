// Builds the page into dist/, which any static host can serve.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const TARGET = "wasm32-unknown-unknown";

/** @param {string[]} args */
function cargo(...args) {
  execFileSync("cargo", args, { stdio: "inherit" });
}

cargo("build", "--release", "--target", TARGET);
const module = `${process.env.CARGO_TARGET_DIR ?? "target"}/${TARGET}/release/playground.wasm`;
cargo("run", "--package", "bindgen", "--", module, "dist");
buildSync({ entryPoints: ["web/main.js"], outdir: "dist", bundle: true, minify: true, format: "esm" });
for (const name of ["index.html", "style.css"]) copyFileSync(`web/${name}`, `dist/${name}`);
console.log(`The physics is ${Math.round(gzipSync(readFileSync("dist/physics_bg.wasm")).length / 1000)} kB gzipped.`);
