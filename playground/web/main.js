// The page: its buttons, the pointer and keys, and the clock.
import { View } from "./view.js";

/** @typedef {import("./physics.js").Playground} Playground */

const STEP_MS = 1000 / 60;
// A slow machine gets slow motion, not an ever longer frame.
const MOST_STEPS_PER_FRAME = 3;
const CLICK_PIXELS = 5;
const MOST_FILE_BYTES = 256e6;
/** Each key's share of ahead, right and jump. @type {Record<string, number[]>} */
const KEYS = {
  KeyW: [1, 0, 0], ArrowUp: [1, 0, 0], KeyS: [-1, 0, 0], ArrowDown: [-1, 0, 0],
  KeyD: [0, 1, 0], ArrowRight: [0, 1, 0], KeyA: [0, -1, 0], ArrowLeft: [0, -1, 0], Space: [0, 0, 1],
};

/** @param {string} id */
const element = (id) => document.getElementById(id);
const canvas = document.querySelector("canvas");
const sceneButtons = [...document.querySelectorAll("[data-scene]")];

let physics, view, starts = 0;
/** @type {Playground | undefined} */
let playground;
let [paused, lastFrame, owedMs, stepMs] = [false, 0, 0, 0];
/** The keys that are down. Until one has been, the scene plays by itself. @type {Set<string> | undefined} */
let held;
/** @type {PointerEvent | undefined} */
let press;

/** Each address gives a module with memory of its own. */
async function startPhysics() {
  const module = await import(new URL(`physics.js?${starts++}`, import.meta.url).href);
  await module.default();
  physics = module;
}

/** Shows what `action` throws. @param {(...values: any[]) => unknown} action */
function guarded(action) {
  return async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      Object.assign(element("error"), { textContent: error.message, hidden: false });
      // It ran out of memory, and is in no state to go on.
      if ((error.cause ?? error) instanceof WebAssembly.RuntimeError) {
        playground = undefined;
        await startPhysics();
      }
    }
  };
}

/** @param {Playground} next @param {HTMLElement} button */
function show(next, button) {
  try {
    view.show(next);
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) next.free();
    throw error;
  }
  playground?.free();
  [playground, held, press, stepMs] = [next, undefined, undefined, 0];
  for (const other of document.querySelectorAll("nav button")) other.ariaCurrent = String(other === button);
  element("keys").textContent = button.dataset.keys ?? "";
  element("error").hidden = true;
  setPaused(false);
}

/** @param {HTMLElement} button */
function showScene(button) {
  show(physics.Playground.named(button.dataset.scene), button);
  history.replaceState(null, "", `#${button.dataset.scene}`);
}

/** @param {File | undefined} file */
async function showFile(file) {
  if (!file) return;
  try {
    if (file.size > MOST_FILE_BYTES) throw new Error(`this page opens at most ${MOST_FILE_BYTES / 1e6} MB`);
    show(physics.Playground.open(new Uint8Array(await file.arrayBuffer())), element("open"));
  } catch (cause) {
    throw new Error(`${file.name}: ${cause.message}`, { cause });
  }
}

/** @param {boolean} value */
function setPaused(value) {
  paused = value;
  element("pause").textContent = paused ? "Play" : "Pause";
}

function controls() {
  if (!held) return undefined;
  const [ahead, right, jump] = [0, 1, 2].map((axis) => Math.sign([...held].reduce((sum, key) => sum + KEYS[key][axis], 0)));
  const [turn, length] = [view.orbit.getAzimuthalAngle(), Math.hypot(ahead, right) || 1];
  const [sin, cos] = [Math.sin(turn) / length, Math.cos(turn) / length];
  return new Float32Array([ahead, right, right * cos - ahead * sin, -right * sin - ahead * cos, jump]);
}

function step() {
  const start = performance.now();
  try {
    playground.step(controls());
  } catch (error) {
    setPaused(true);
    throw error;
  }
  const took = performance.now() - start;
  stepMs = stepMs === 0 ? took : stepMs + 0.05 * (took - stepMs);
  playground.record();
  element("rewind").value = element("rewind").max = playground.snapshots() - 1;
}

/** @param {number} now */
function frame(now) {
  owedMs = paused ? 0 : Math.min(owedMs + now - lastFrame, MOST_STEPS_PER_FRAME * STEP_MS);
  lastFrame = now;
  if (!playground) return;
  // Rounded, or a display of 60 Hz would now and then get no step and then two.
  for (; owedMs > STEP_MS / 2; owedMs -= STEP_MS) step();
  view.draw(playground);
  element("bodies").textContent = playground.bodies().toLocaleString("en");
  element("time").textContent = stepMs.toFixed(2);
  element("clock").textContent = `${playground.seconds().toFixed(1)} s`;
}

/** @param {EventTarget} target @param {string} name @param {(event: any) => unknown} action */
function on(target, name, action) {
  // Before the orbit's own listeners.
  target.addEventListener(name, guarded(action), { capture: true });
}

function listenToButtons() {
  for (const button of sceneButtons) on(button, "click", () => showScene(button));
  on(element("pause"), "click", () => setPaused(!paused));
  on(element("step"), "click", () => {
    setPaused(true);
    step();
  });
  on(element("rewind"), "input", ({ target }) => {
    setPaused(true);
    playground.rewind(target.valueAsNumber);
  });
  on(element("error"), "click", ({ target }) => (target.hidden = true));
  on(element("open"), "click", () => element("file").click());
  on(element("file"), "change", ({ target }) => showFile(target.files[0]).finally(() => (target.value = "")));
  on(window, "dragover", (event) => event.preventDefault());
  on(window, "drop", (event) => {
    event.preventDefault();
    return showFile(event.dataTransfer.files[0]);
  });
}

function listenToPointer() {
  /** @param {PointerEvent} event */
  const hasMoved = (event) => Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > CLICK_PIXELS;
  on(canvas, "pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    press = event;
    canvas.setPointerCapture(event.pointerId);
    view.orbit.enabled = !playground.grab(view.rayThrough(event));
  });
  on(canvas, "pointermove", (event) => press && playground.drag(view.rayThrough(event)));
  for (const name of ["pointerup", "pointercancel"]) {
    on(canvas, name, (event) => {
      const isClick = name === "pointerup" && press && !hasMoved(event);
      [press, view.orbit.enabled] = [undefined, true];
      playground.release();
      if (isClick) playground.shoot(view.rayThrough(event));
    });
  }
}

function listenToKeys() {
  on(window, "keydown", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.code === "KeyP") element("pause").click();
    if (event.code === "Period") element("step").click();
    // Elsewhere, the space bar and the arrows are left to the buttons and the slider.
    if (event.code in KEYS && element("keys").textContent) {
      event.preventDefault();
      document.activeElement.blur();
      (held ??= new Set()).add(event.code);
    }
  });
  on(window, "keyup", (event) => held?.delete(event.code));
  on(window, "blur", (event) => event.target === window && held?.clear());
}

guarded(async () => {
  view = new View(canvas);
  await startPhysics();
  listenToButtons();
  listenToPointer();
  listenToKeys();
  showScene(sceneButtons.find((button) => `#${button.dataset.scene}` === location.hash) ?? sceneButtons[0]);
  view.renderer.setAnimationLoop(guarded(frame));
})();
