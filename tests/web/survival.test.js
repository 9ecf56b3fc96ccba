import assert from "node:assert/strict";
import { test } from "node:test";
import { Stage } from "./harness.js";

test(
  "survival is played with the page's own keys",
  Stage.with(
    async (stage) => {
      await stage.serve();
      const page = await stage.tab();
      await page.until(() => /20health.*Gshoot the bow/.test(document.querySelector("#game-panel").textContent));

      await page.keyboard.press("Slash");
      await page.keyboard.type("craft planks");
      await page.keyboard.press("Enter");
      await page.until(() => document.querySelector("#chat-lines").textContent.includes("You have made 4 planks"));
      await page.keyboard.press("KeyG");
      await page.until(() => document.querySelector("#toast").textContent.startsWith("You have no bow"));

      const [{ name }] = JSON.parse(stage.command("players list", "--json"));
      stage.command("items give", name, "cart", 1);
      await page.evaluate(() => (game.controls.pitch = -0.5));
      await page.until(() => game.client.aim());
      await page.keyboard.press("KeyC");
      const cart = await page.until(() =>
        game.client.entities().find(({ type }) => game.client.game.types()[type].name === "cart"),
      );
      await page.keyboard.press("KeyR");
      await page.until(() => game.client.player().riding);
      await page.keyboard.down("KeyW");
      await page.until((z) => game.client.player().z < z - 10, cart.z);
      const gap = await page.evaluate(
        (id) => game.client.entities().find((each) => each.id === id).z - game.client.player().z,
        cart.id,
      );
      assert.ok(Math.abs(gap) < 1, `the rider is ${gap} m from the cart`);
    },
    { game: "survival" },
  ),
);
