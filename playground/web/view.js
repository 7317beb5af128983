// Draws a playground with three.js.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoundedBoxGeometry } from "three/addons/geometries/RoundedBoxGeometry.js";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";

/** @typedef {import("./physics.js").Playground} Playground */

const SKY = new THREE.Color("#dfe7f0");
const PALETTE = ["#23558f", "#1c9aa0", "#7cc06a", "#f5c542", "#f08a2c", "#e0432f"].map((name) => new THREE.Color(name));
// For the tints -1, -2 and -3 of src/drawing.rs.
const NEUTRALS = ["#c3ccd8", "#252a33", "#7d8ca3"].map((name) => new THREE.Color(name));
const NUMBERS_PER_INSTANCE = 9;

/** @param {Float32Array} numbers from `Playground.mesh` */
function geometryOf(numbers) {
  const [kind, a, b, c] = numbers;
  if (kind === 1) return new RoundedBoxGeometry(2 * a, 2 * b, 2 * c, 1, Math.min(0.05, 0.12 * Math.min(a, b, c)));
  if (kind === 2) return new THREE.SphereGeometry(a, 40, 24);
  if (kind === 3) return new THREE.CapsuleGeometry(a, 2 * b, 6, 16);
  if (kind === 4) return toCreasedNormals(new THREE.CylinderGeometry(a, a, b, 14), 0.3);
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.BufferAttribute(numbers.slice(1), 3));
  // Smoothing takes too long for a large mesh.
  if (numbers.length < 1e6) return toCreasedNormals(geometry, 0.6);
  geometry.computeVertexNormals();
  return geometry;
}

/** @param {number} tint @param {THREE.Color} colour */
function paint(tint, colour) {
  if (tint < 0) return NEUTRALS[-1 - tint];
  const along = tint * (PALETTE.length - 1);
  const below = Math.min(Math.floor(along), PALETTE.length - 2);
  return colour.lerpColors(PALETTE[below], PALETTE[below + 1], along - below);
}

/** The level gets a faint chequer, so that the eye can tell speed and slope. */
function levelMaterial() {
  const material = new THREE.MeshStandardMaterial({ roughness: 0.95, side: THREE.DoubleSide });
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `varying vec2 vGround;\n${shader.vertexShader}`.replace(
      "#include <begin_vertex>",
      "$&\nvGround = (instanceMatrix * vec4(position, 1.0)).xz * 0.25 + 0.013;",
    );
    shader.fragmentShader = `varying vec2 vGround;\n${shader.fragmentShader}`.replace(
      "#include <color_fragment>",
      `$&
      vec2 wave = clamp((abs(fract(vGround) - 0.5) - 0.25) / (fwidth(vGround) + 1e-5), -1.0, 1.0);
      diffuseColor.rgb *= 1.0 + 0.045 * wave.x * wave.y;`,
    );
  };
  return material;
}

export class View {
  /** By the number of the mesh, doubled, and one more for the level. @type {Map<number, THREE.InstancedMesh>} */
  #batches = new Map();
  /** @type {Map<number, THREE.BufferGeometry>} */
  #geometries = new Map();
  #materials = [new THREE.MeshStandardMaterial({ roughness: 0.5 }), levelMaterial()];
  #scene = new THREE.Scene();
  #sun = new THREE.DirectionalLight("#fff3e0", 2.3);
  #cloth = new THREE.Mesh(undefined, new THREE.MeshStandardMaterial({ color: "#e0523a", side: THREE.DoubleSide }));
  #focus = new THREE.Vector3();
  #radius = 1;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.camera = new THREE.PerspectiveCamera(40);
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.maxPolarAngle = 0.49 * Math.PI;

    this.#sun.castShadow = this.#cloth.castShadow = this.#cloth.receiveShadow = true;
    this.#sun.shadow.mapSize.setScalar(2048);
    this.#sun.shadow.radius = 2.5;
    this.#cloth.frustumCulled = false;
    this.#scene.background = SKY;
    this.#scene.add(new THREE.HemisphereLight("#e4eeff", "#a39a8e", 1.9), this.#sun, this.#sun.target, this.#cloth);
    new ResizeObserver(() => this.#resize()).observe(canvas);
    this.#resize();
  }

  #resize() {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(innerWidth, innerHeight, false);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }

  /** Changes nothing if the playground is too large to draw. @param {Playground} playground */
  show(playground) {
    const numbers = new Set(playground.instances().filter((_, at) => at % NUMBERS_PER_INSTANCE === 0));
    const geometries = new Map([...numbers].map((number) => [number, geometryOf(playground.mesh(number))]));
    for (const old of [...this.#geometries.values(), ...this.#batches.values(), this.#cloth.geometry]) old.dispose();
    this.#scene.remove(...this.#batches.values());
    this.#batches.clear();
    this.#geometries = geometries;
    this.#cloth.geometry = new THREE.BufferGeometry()
      .setIndex(new THREE.BufferAttribute(playground.cloth_triangles(), 1))
      .setAttribute("position", new THREE.BufferAttribute(playground.cloth_vertices(), 3));

    const [x, y, z, radius] = playground.focus();
    const [distance, reach] = [radius * Math.max(1, 1.2 / this.camera.aspect), 2 * radius];
    this.#radius = radius;
    this.orbit.target.copy(this.#focus.set(x, y, z));
    this.camera.position.set(1.05, 0.8, 2.05).multiplyScalar(distance).add(this.#focus);
    Object.assign(this.camera, { near: 0.03 * radius, far: 40 * distance }).updateProjectionMatrix();
    this.#scene.fog = new THREE.Fog(SKY, 3.5 * distance, 13 * distance);
    const frame = { left: -reach, right: reach, top: reach, bottom: -reach, near: 0, far: 10 * radius };
    Object.assign(this.#sun.shadow.camera, frame).updateProjectionMatrix();
    Object.assign(this.#sun.shadow, { normalBias: 0.005 * radius, bias: -0.0003 });
  }

  /** With room for one more instance. @param {Playground} playground @param {number} number @param {number} isLevel */
  #batch(playground, number, isLevel) {
    const full = this.#batches.get(2 * number + isLevel);
    if (full && full.count < full.instanceMatrix.count) return full;
    if (!this.#geometries.has(number)) this.#geometries.set(number, geometryOf(playground.mesh(number)));
    const count = full?.count ?? 0;
    const batch = new THREE.InstancedMesh(this.#geometries.get(number), this.#materials[isLevel], 4 * count + 1);
    Object.assign(batch, { count, castShadow: true, receiveShadow: true, frustumCulled: false });
    batch.setColorAt(0, SKY);
    if (full) {
      batch.instanceMatrix.set(full.instanceMatrix.array);
      batch.instanceColor.set(full.instanceColor.array);
      full.removeFromParent().dispose();
    }
    this.#scene.add(batch);
    this.#batches.set(2 * number + isLevel, batch);
    return batch;
  }

  /** @param {Playground} playground */
  draw(playground) {
    const [numbers, place, colour] = [playground.instances(), new THREE.Object3D(), new THREE.Color()];
    for (const batch of this.#batches.values()) batch.count = 0;
    for (let at = 0; at < numbers.length; at += NUMBERS_PER_INSTANCE) {
      const tint = numbers[at + 1];
      const batch = this.#batch(playground, numbers[at], Number(tint === -1));
      place.position.fromArray(numbers, at + 2);
      place.quaternion.fromArray(numbers, at + 5);
      place.updateMatrix();
      batch.setMatrixAt(batch.count, place.matrix);
      batch.setColorAt(batch.count++, paint(tint, colour));
      batch.instanceMatrix.needsUpdate = batch.instanceColor.needsUpdate = true;
    }
    this.#cloth.geometry.attributes.position.set(playground.cloth_vertices()).needsUpdate = true;
    this.#cloth.geometry.computeVertexNormals();

    const travel = new THREE.Vector3().fromArray(playground.focus()).sub(this.#focus);
    for (const point of [this.#focus, this.orbit.target, this.camera.position]) point.add(travel);
    this.orbit.update();
    this.#sun.target.position.copy(this.orbit.target);
    this.#sun.position.set(-1.5, 3.2, 2.9).multiplyScalar(this.#radius).add(this.orbit.target);
    this.renderer.render(this.#scene, this.camera);
  }

  /** Its origin and direction. @param {PointerEvent} pointer */
  rayThrough({ clientX, clientY }) {
    const caster = new THREE.Raycaster();
    caster.setFromCamera(new THREE.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), this.camera);
    return new Float32Array([...caster.ray.origin, ...caster.ray.direction]);
  }
}
