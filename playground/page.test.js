// Uses the built page in headless Chromium, and leaves a picture of each scene in target/screenshots.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, afterEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { serve } from "./serve.js";

const [WIDTH, HEIGHT] = [1280, 720];

const server = await serve(0);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim(),
  args: ["--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update", "--disable-quic"],
});
const page = await browser.newPage({ viewport: { width: WIDTH, height: HEIGHT } });
// Without a GPU, a picture can take long.
page.setDefaultTimeout(300_000);
/** @type {string[]} */
const complaints = [];
page.on("pageerror", (error) => complaints.push(error.message));
page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
// Drawing without a GPU is slow, so the test decides when there is a frame.
await page.addInitScript(() => (window.requestAnimationFrame = (callback) => (window.nextFrame = callback)));
await page.goto(`http://127.0.0.1:${server.address().port}/`);
await page.waitForFunction(() => window.nextFrame, null, { polling: 50 });

afterEach(() => assert.deepEqual(complaints.splice(0), []));
after(() => Promise.all([browser.close(), server.close()]));

/** @param {string} selector */
const press = (selector, times = 1) =>
  page.$eval(selector, (button, times) => Array.from({ length: times }, () => button.click()).length, times);
/** Draws a frame, and reads the page. */
const look = () =>
  page.evaluate(() => {
    window.nextFrame((window.time = (window.time ?? 0) + 17));
    const [bodies, clock, error] = ["bodies", "clock", "error"].map((id) => document.getElementById(id));
    return {
      bodies: Number(bodies.textContent.replace(",", "")),
      seconds: parseFloat(clock.textContent),
      error: error.hidden ? null : error.textContent,
      picture: document.querySelector("canvas").toDataURL("image/jpeg"),
    };
  });
/** @param {string} name */
const photograph = (name) => page.screenshot({ path: `target/screenshots/${name}.png` });
/** @param {number} snapshot */
const rewind = (snapshot) =>
  page.$eval("#rewind", (slider, value) => Object.assign(slider, { value }).dispatchEvent(new Event("input")), snapshot);

/** @param {string} name @param {Buffer} bytes */
async function drop(name, bytes) {
  await page.evaluate(
    ([name, bytes]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, [...bytes]],
  );
  await page.waitForTimeout(500);
}

test("the physics is at most 1 MB gzipped", () => {
  assert.ok(gzipSync(readFileSync("dist/physics_bg.wasm")).length <= 1e6);
});

for (const [scene, seconds, bodies] of [
  ["pour", 10, 605], ["character", 2, 60], ["car", 3, 92], ["ragdolls", 6, 100], ["joints", 2, 100], ["cloth", 3, 19],
]) {
  test(`the scene ${scene} plays`, async () => {
    await press(`[data-scene=${scene}]`);
    await press("#step", 60 * seconds);
    const seen = await look();
    await photograph(scene);
    assert.deepEqual([seen.seconds, seen.error], [seconds, null]);
    assert.ok(seen.bodies >= bodies, `${seen.bodies} bodies`);
  });
}

test("a shot knocks the pyramid down, and the slider puts it back", async () => {
  await press("[data-scene=pyramid]");
  await press("#step", 4);
  const before = await look();
  for (const height of [0.3, 0.4, 0.5]) await page.mouse.click(WIDTH / 2, HEIGHT * height);
  await press("#step", 58);
  assert.equal((await look()).bodies, before.bodies + 3);
  await photograph("pyramid");
  await rewind(1);
  assert.ok((await look()).picture === before.picture);
});

test("a body follows the pointer, and the keys move the character", async () => {
  for (const [scene, act] of [
    ["pyramid", () => page.mouse.move(WIDTH / 2, HEIGHT / 2).then(() => page.mouse.down()).then(() => page.mouse.move(99, 200))],
    ["character", () => page.keyboard.down("s")],
  ]) {
    await press(`[data-scene=${scene}]`);
    await press("#step", 20);
    const alone = await look();
    await rewind(0);
    await act();
    await press("#step", 20);
    const { picture, bodies } = await look();
    await page.mouse.up();
    assert.ok(picture !== alone.picture && bodies === alone.bodies, scene);
  }
  await page.keyboard.up("s");
});

test("dropped files open, and take a shot", async () => {
  for (const path of ["tests/golden/compound.shape", "tests/golden/fair.snapshot", "crates/ferrojolt-streaming/tests/streaming/golden-v1.pack"]) {
    const name = path.split("/").at(-1);
    await drop(name, readFileSync(`../${path}`));
    const opened = await look();
    assert.deepEqual([opened.error, opened.seconds < 0.2], [null, true], name);
    await page.mouse.click(WIDTH / 2, HEIGHT / 2);
    await press("#step", 15);
    assert.equal((await look()).bodies, opened.bodies + 1, name);
    await photograph(name);
  }
});

test("a bad file gets its message as text, and the scene goes on", async () => {
  await press("[data-scene=cloth]");
  const damaged = readFileSync("../tests/golden/mesh.shape");
  damaged[damaged.length - 1] ^= 1;
  await drop("<b>damaged</b>.shape", damaged);
  await press("#step", 60);
  const { error, seconds } = await look();
  assert.match(error, /^<b>damaged<\/b>\.shape: .*(checksum|damaged)/);
  assert.equal(seconds, 1);
});
