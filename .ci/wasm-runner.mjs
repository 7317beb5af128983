#!/usr/bin/env node
// Cargo's runner for WebAssembly: runs a program or its tests in Node.
//
// For wasm32-unknown-unknown it supplies no import, so a program that needs one fails. Nothing can print there: a
// failed test traps, and the stack names it. For wasm32-wasip1 there are arguments, output and the working directory.
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { WASI } from "node:wasi";

// Node 20 can crash when its fast calls into WASI meet memory that has grown.
setFlagsFromString("--no-turbo-fast-api-calls");
Error.stackTraceLimit = 60;
const args = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(args[0]));

if (WebAssembly.Module.imports(module).some((entry) => entry.module === "wasi_snapshot_preview1")) {
  const preopens = { ".": ".", [process.cwd()]: "." };
  const wasi = new WASI({ version: "preview1", args, preopens, returnOnExit: true });
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
} else {
  const { main, memory } = new WebAssembly.Instance(module, { env: {} }).exports;
  process.exitCode = main(0, 0);
  console.log(`main returned ${process.exitCode}, with ${(memory.buffer.byteLength / 1e6).toFixed(1)} MB of memory`);
}
