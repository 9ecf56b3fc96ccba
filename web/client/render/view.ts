import * as THREE from "three";
import type { Brush, Entity, EntityType, Material, Pos } from "worldhold";
import type { Detail } from "../detail.js";
import { Avatars } from "./avatars.js";
import { placeholderOf } from "./figure.js";
import { createUniforms } from "./glsl.js";
import { Palette } from "./palette.js";
import { Shadows } from "./shadows.js";
import { createSky } from "./sky.js";
import { Terrain } from "./terrain.js";

/** All that changes from frame to frame. */
export interface Frame {
  seconds: number;
  eye: Pos;
  yaw: number;
  pitch: number;
  fogMetres: number;
  /** The liquid that the eye is in. */
  liquid: Material | undefined;
  entities: Entity[];
  target?: Pos;
  brush?: Brush;
}

/** The shaders' patterns repeat after this far, so that they stay put when the origin moves. */
const ORIGIN_STEP_METRES = 256;

/** A depth buffer cannot tell a shore from its water at 8 km, so what lies past this is drawn in a pass of its own. */
const NEAR_PASS_METRES = 400;
const NEAREST_METRES = 0.1;

function createOutline(shape: THREE.BufferGeometry, color: number, opacity: number): THREE.Object3D {
  return new THREE.LineSegments(
    new THREE.EdgesGeometry(shape),
    new THREE.LineBasicMaterial({ color, transparent: true, opacity }),
  );
}

/**
 * Draws the world. A GPU's floats are two metres apart at 30,000 km, so it is only ever told of positions relative to
 * an origin that stays near the player.
 */
export class View {
  private readonly uniforms = createUniforms();
  readonly palette = new Palette();
  readonly terrain = new Terrain(this.uniforms, this.palette);
  readonly avatars = new Avatars(this.uniforms);
  /** By entity type. */
  readonly herds = [this.avatars];
  private readonly shadows = new Shadows(this.uniforms);
  private readonly outline = createOutline(
    new THREE.BoxGeometry(1.008, 1.008, 1.008).translate(0.5, 0.5, 0.5),
    0x101418,
    0.75,
  );
  private readonly roundBrush = createOutline(new THREE.SphereGeometry(1, 16, 8), 0xffffff, 0.3);
  private readonly squareBrush = createOutline(new THREE.BoxGeometry(2, 2, 2), 0xffffff, 0.5);
  private readonly sky = createSky(this.uniforms);
  private readonly scene = new THREE.Scene();
  private readonly camera = new THREE.PerspectiveCamera(68);
  private readonly origin = new THREE.Vector3();
  private readonly renderer: THREE.WebGLRenderer;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.renderer = new THREE.WebGLRenderer({ canvas, context });
    this.renderer.autoClear = false;
    this.scene.add(this.terrain.group, this.avatars.mesh, this.outline, this.roundBrush, this.squareBrush, this.sky);
    // Thousands of chunks would otherwise have their matrices looked at in each of a frame's passes.
    this.scene.matrixAutoUpdate = this.scene.matrixWorldAutoUpdate = false;
  }

  setTypes(types: EntityType[]): void {
    types.forEach((type, id) => {
      if (id === 0) return;
      const herd = (this.herds[id] ??= new Avatars(this.uniforms));
      herd.setFigure(placeholderOf(type));
      this.scene.add(herd.mesh);
    });
  }

  draw(frame: Frame, detail: Detail): void {
    this.fit(Math.min(devicePixelRatio, detail.pixelRatioMax));
    const { camera, origin, uniforms } = this;
    if (origin.distanceTo(frame.eye) > 2 * ORIGIN_STEP_METRES) {
      origin.copy(frame.eye).divideScalar(ORIGIN_STEP_METRES).round().multiplyScalar(ORIGIN_STEP_METRES);
      this.terrain.setOrigin(origin);
    }
    camera.position.subVectors(frame.eye, origin);
    camera.rotation.set(frame.pitch, frame.yaw, 0, "YXZ");
    this.outline.visible = frame.target !== undefined;
    if (frame.target) this.outline.position.subVectors(frame.target, origin);
    this.roundBrush.visible = this.squareBrush.visible = false;
    if (frame.brush) {
      const outline = frame.brush.shape === "box" ? this.squareBrush : this.roundBrush;
      outline.visible = true;
      outline.position.subVectors(frame.brush, origin);
      outline.scale.setScalar(frame.brush.radius);
    }
    const byType = this.herds.map((): Entity[] => []);
    for (const entity of frame.entities) byType[entity.type]?.push(entity);
    this.herds.forEach((herd, type) => herd.update(byType[type] ?? [], origin));
    this.scene.updateMatrixWorld();

    uniforms.seconds.value = frame.seconds;
    uniforms.fogMetres.value = frame.fogMetres;
    const rgb = frame.liquid?.rgb ?? 0;
    uniforms.submersion.value.set(rgb >> 16, (rgb >> 8) & 255, rgb & 255, frame.liquid ? 255 : 0).divideScalar(255);

    this.shadows.draw(
      this.renderer,
      this.scene,
      detail.shadows ? [...this.terrain.casters, this.avatars] : [],
      camera.position,
    );
    this.renderer.clear();
    const hasFarPass = frame.fogMetres > NEAR_PASS_METRES;
    if (hasFarPass) this.drawPass(NEAR_PASS_METRES - 0.2, frame.fogMetres + NEAR_PASS_METRES, true);
    this.drawPass(NEAREST_METRES, NEAR_PASS_METRES, !hasFarPass);
  }

  private drawPass(near: number, far: number, hasSky: boolean): void {
    Object.assign(this.camera, { near, far }).updateProjectionMatrix();
    this.sky.visible = hasSky;
    this.renderer.clearDepth();
    this.renderer.render(this.scene, this.camera);
  }

  /** Where the last frame showed a point, in CSS pixels; undefined if it was out of sight. */
  project(point: Pos): { x: number; y: number } | undefined {
    const { x, y, z } = new THREE.Vector3().subVectors(point, this.origin).project(this.camera);
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
    return { x: ((1 + x) / 2) * innerWidth, y: ((1 - y) / 2) * innerHeight };
  }

  private fit(pixelRatio: number): void {
    const pixels = (length: number) => Math.max(Math.round(length * pixelRatio), 1);
    const [width, height] = [pixels(innerWidth), pixels(innerHeight)];
    if (width === this.canvas.width && height === this.canvas.height && this.camera.aspect === width / height) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
  }
}
