import { type Client, MeshStream, type Player } from "worldhold";
import { Builder } from "./builder.js";
import { Controls } from "./controls.js";
import type { DetailChoice } from "./detail.js";
import type { View } from "./render/view.js";
import { Streaming } from "./streaming.js";
import { setUpChat } from "./ui/chat.js";
import { setUpGamePanel } from "./ui/game-panel.js";
import { Hotbar } from "./ui/hotbar.js";
import { Inventory } from "./ui/inventory.js";
import { showFailure, toast } from "./ui/messages.js";
import { NameTags } from "./ui/name-tags.js";
import { setUpPicker } from "./ui/picker.js";
import { setUpStats } from "./ui/stats.js";
import { setUpTrade } from "./ui/trade.js";

/** Newcomers start on one spot, and the inside of another's head is no first sight. */
const PERSONAL_SPACE_METRES = 0.6;
const FOG_METRES_MIN = 40;
const FOG_EASING_SECONDS = 0.6;

/** Joins the client to the picture, the controls and the windows, and runs the frames. */
export class Game {
  readonly controls: Controls;
  readonly meshes: MeshStream;
  private readonly builder: Builder;
  private readonly tags: NameTags;
  private readonly countFrame: () => void;
  private drawnAt = performance.now();
  private fogMetres = 0;

  constructor(
    readonly client: Client,
    readonly view: View,
    canvas: HTMLCanvasElement,
    private readonly detail: DetailChoice,
  ) {
    const controls = (this.controls = new Controls(canvas, () => this.steer(0)));
    const hotbar = new Hotbar(controls, view.palette);
    this.builder = new Builder(client, controls, hotbar, new Inventory(client, controls, view.palette));
    setUpTrade(client, controls, view.palette);
    const showStock = () => {
      if (client.player()?.buildsFreely === false) hotbar.setStock(client.items.inventory());
    };
    for (const event of ["items", "state"] as const) client.on(event, showStock);
    this.tags = new NameTags(client, view);
    this.countFrame = setUpStats(client);
    setUpChat(client, controls);
    setUpGamePanel(client, controls);
    setUpPicker(controls, view.palette, hotbar);
    controls.bind("KeyH", () => document.body.classList.toggle("bare"));
    document.addEventListener("pointerlockchange", () => document.body.classList.toggle("captured", controls.captured));

    const streaming = new Streaming(client, view);
    this.meshes = new MeshStream(client, {
      viewMetres: detail.current.viewMetres,
      horizonMetres: detail.current.horizonMetres,
      onMesh: (node, mesh) => {
        view.terrain.setNode(node, mesh);
        if (mesh) streaming.notice(node, mesh);
      },
      onError: (message) => showFailure("The land cannot be drawn", message),
    });
    client.on("materials", () => view.palette.setMaterials(client.materials()));
    this.steer(0);
    requestAnimationFrame(() => this.frame());
  }

  private steer(seconds: number): void {
    if (this.controls.flying && this.client.status().state === "playing" && !this.client.player()?.mayFly) {
      this.controls.flying = false;
      toast("this world does not allow flying");
    }
    this.client.steer(this.controls.advance(seconds));
  }

  private frame(): void {
    if (this.client.status().state === "ended") return;
    requestAnimationFrame(() => this.frame());
    const milliseconds = performance.now() - this.drawnAt;
    this.drawnAt += milliseconds;
    this.steer(Math.min(milliseconds / 1000, 0.1));
    this.builder.repeat();
    this.client.update();
    const player = this.client.player();
    if (player === undefined) return;

    this.detail.frameTook(milliseconds);
    this.meshes.viewMetres = this.detail.current.viewMetres;
    this.meshes.horizonMetres = this.detail.current.horizonMetres;
    // The fog rolls back as the land fills in.
    const clear = Math.max(this.meshes.meshedMetres() - 16, FOG_METRES_MIN);
    this.fogMetres += (clear - this.fogMetres) * (1 - Math.exp(-milliseconds / 1000 / FOG_EASING_SECONDS));
    this.draw(player);
    this.countFrame();
  }

  private draw(player: Player): void {
    const { client, view, fogMetres } = this;
    const eye = { x: player.x, y: player.eyeY, z: player.z };
    const entities = client
      .entities()
      .filter(
        ({ x, y, z, type }) =>
          type !== 0 || Math.hypot(x - player.x, (y - player.y) / 3, z - player.z) > PERSONAL_SPACE_METRES,
      );
    const around = view.palette.materials[client.voxel(eye) ?? -1];
    const liquid = around?.liquid ? around : undefined;
    const { yaw, pitch } = this.controls;
    const seconds = this.drawnAt / 1000;
    view.draw({ seconds, eye, yaw, pitch, fogMetres, liquid, entities, ...this.builder.cursor() }, this.detail.current);
    this.tags.update(
      entities.filter(({ type }) => type === 0),
      eye,
    );
  }
}
