import * as THREE from "three";
import { SUN, type ShadowCaster, type Uniforms } from "./glsl.js";

const TEXELS = 2048;
const RADIUS_METRES = 96;
const DEPTH_METRES = 192;

/** The sun's shadow map, around the player. */
export class Shadows {
  private readonly camera = new THREE.OrthographicCamera();
  private readonly target = new THREE.WebGLRenderTarget(1, 1, { format: THREE.RedFormat });

  constructor(private readonly uniforms: Uniforms) {
    const [radius, depth] = [RADIUS_METRES, DEPTH_METRES];
    Object.assign(this.camera, {
      left: -radius,
      right: radius,
      top: radius,
      bottom: -radius,
      near: -depth,
      far: depth,
    });
    this.camera.updateProjectionMatrix();
    this.camera.lookAt(SUN.clone().negate());
    const map = new THREE.DepthTexture(1, 1);
    map.compareFunction = THREE.LessEqualCompare;
    map.magFilter = map.minFilter = THREE.LinearFilter;
    this.target.depthTexture = uniforms.shadowMap.value = map;
  }

  /** Without casters there are no shadows, but the shaders still need a map to be bound. */
  draw(renderer: THREE.WebGLRenderer, scene: THREE.Scene, casters: ShadowCaster[], centre: THREE.Vector3): void {
    const texels = casters.length > 0 ? TEXELS : 1;
    this.target.setSize(texels, texels);
    this.uniforms.shadowTexel.value = casters.length > 0 ? 1 / TEXELS : 0;

    // Moving by whole texels keeps the shadows' edges still.
    const texel = (2 * RADIUS_METRES) / TEXELS;
    const { position, quaternion, projectionMatrix, matrixWorldInverse } = this.camera;
    position.copy(centre).applyQuaternion(quaternion.clone().invert());
    position.divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(quaternion);
    this.camera.updateMatrixWorld();
    this.uniforms.shadowMatrix.value.multiplyMatrices(projectionMatrix, matrixWorldInverse);

    renderer.setRenderTarget(this.target);
    renderer.clearDepth();
    for (const { layer, shadow } of casters) {
      this.camera.layers.set(layer);
      scene.overrideMaterial = shadow;
      renderer.render(scene, this.camera);
    }
    scene.overrideMaterial = null;
    renderer.setRenderTarget(null);
  }
}
