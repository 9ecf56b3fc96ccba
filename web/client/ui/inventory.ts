import type { Client, Pos } from "worldhold";
import type { Controls } from "../controls.js";
import type { Palette } from "../render/palette.js";
import { element } from "./dom.js";
import { ItemGrid, reportRefusal } from "./item-grid.js";
import { Panel } from "./panel.js";

const PARTNERS_MAX = 6;
const PARTNER_METRES = 24;

/** The window with the player's items and, beside them, an open chest or those who are near enough to trade. */
export class Inventory {
  private chest: Pos | undefined;
  private readonly own: ItemGrid;
  private readonly stored: ItemGrid;
  private readonly partners = element("div", "row");
  private readonly panel: Panel;

  constructor(
    private readonly client: Client,
    controls: Controls,
    palette: Palette,
  ) {
    this.own = new ItemGrid(palette, (item) => {
      if (this.chest) reportRefusal(client.items.deposit(this.chest, [item]));
    });
    this.stored = new ItemGrid(palette, (item) => {
      if (this.chest) reportRefusal(client.items.withdraw(this.chest, [item]));
    });
    this.panel = new Panel(controls, "Inventory", this.stored.element, this.own.element, this.partners);
    client.on("items", () => this.draw());
    controls.bind("KeyI", () => this.open(undefined));
  }

  openChest(pos: Pos): void {
    const looked = this.client.items.look(pos);
    reportRefusal(looked);
    void looked.then(({ result }) => {
      if (result === "saved") this.open(pos);
    });
  }

  private open(chest: Pos | undefined): void {
    this.chest = chest;
    this.panel.open();
    this.draw();
    this.listPartners();
  }

  private draw(): void {
    if (!this.panel.isOpen) return;
    if (this.client.items.trade()) {
      this.panel.close();
      return;
    }
    this.stored.element.hidden = this.chest === undefined;
    this.stored.show("In the chest: a click moves one, and with Shift all", this.client.items.chest());
    this.own.show("Yours", this.client.items.inventory());
  }

  private listPartners(): void {
    const { client } = this;
    const { x = 0, y = 0, z = 0 } = client.player() ?? {};
    const near = client
      .entities()
      .filter(({ type }) => type === 0)
      .map((entity) => ({ id: entity.id, metres: Math.hypot(entity.x - x, entity.y - y, entity.z - z) }))
      .filter(({ metres }) => metres < PARTNER_METRES)
      .sort((a, b) => a.metres - b.metres)
      .slice(0, PARTNERS_MAX);
    // Names come a moment after they are first asked for.
    if (this.panel.isOpen && near.some(({ id }) => client.nameOf(id) === ""))
      setTimeout(() => this.listPartners(), 200);
    const buttons = near
      .filter(({ id }) => client.nameOf(id) !== "")
      .map(({ id }) => {
        const button = element("button", "", "Trade with ", element("bdi", "", client.nameOf(id)));
        button.addEventListener("click", () => reportRefusal(client.items.offer(id, [])));
        return button;
      });
    this.partners.hidden = this.chest !== undefined;
    this.partners.replaceChildren(
      ...(buttons.length > 0 ? buttons : [element("p", "quiet", "Nobody is near enough to trade.")]),
    );
  }
}
