import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Stage, until } from "./harness.js";

test(
  "the console shows players, rolls a drawn box back, bans, and keeps text as text",
  Stage.with(
    async (stage) => {
      await stage.serve();
      stage.start("bots", stage.url, "--count", 12, "--scenario", "build", "--seconds", 100);
      stage.command("fill", "-20,90,-20:-10,90,-10", "#ff00ff");
      const link = stage.command("console").trim();
      const page = await stage.page("/console", { width: 1400, height: 850 });
      await page.getByLabel("Token").waitFor();
      await page.goto(link);
      await page.getByText("12 online", { exact: true }).waitFor();
      assert.ok(!page.url().includes("token"));

      const pink = () => {
        const { width, height } = document.querySelector("#map");
        const pixel = document
          .querySelector("#map")
          .getContext("2d")
          .getImageData(width / 2 - 36, height / 2 - 36, 1, 1).data;
        return pixel[0] > 200 && pixel[1] < 110 && pixel[2] > 100;
      };
      await page.until(pink);
      const { x, y, width, height } = await page.locator("#map").boundingBox();
      await page.getByText("Draw a box").click();
      await page.mouse.move(x + width / 2 - 75, y + height / 2 - 75);
      await page.mouse.down();
      await page.mouse.move(x + width / 2 - 20, y + height / 2 - 20);
      await page.mouse.up();
      await page.locator("#events").getByText("replace #ff00ff").waitFor();
      await page.getByText("Preview a rollback").click();
      await page.getByText(/This would restore 1\d\d voxels/).waitFor();
      await stage.picture(page, "console");
      await page.getByRole("button", { name: "Roll back" }).click();
      await page.getByText("Undo rollback 1").waitFor();
      assert.equal(stage.command("get", "-15,90,-15"), "air\n");
      await until(async () => !(await page.evaluate(pink)));

      await page.getByRole("button", { name: "Players" }).click();
      const name = await page.locator("#online button").first().textContent();
      const markup = "<img src=x onerror=alert(1)>";
      stage.command("items give", name, markup, 1);
      await page.getByRole("button", { name, exact: true }).click();
      await page.getByText(markup).waitFor();
      await page.getByLabel("Reason").fill(markup);
      await page.getByLabel("For:").fill("2 hours");
      await page.getByRole("button", { name: "Ban" }).click();
      await page.getByText("banned until").waitFor();
      assert.equal(await page.locator("aside img").count(), 0);
      await stage.picture(page, "console-players");
      await page.getByRole("button", { name: "Costs" }).click();
      await page
        .locator("#costs")
        .getByText(/^-?\d+,-?\d+,-?\d+:/)
        .first()
        .waitFor();
      assert.match(await page.locator("#charts").textContent(), /Tick time[\d.]+ ms.*Sent[\d.]+ kB\/s/);
    },
    { terrain: "hills", game: "survival" },
  ),
);

test(
  "the game is played through TLS, and is told when the server stops",
  Stage.with(async (stage) => {
    appendFileSync(join(stage.world, "worldhold.toml"), 'tls = "on"\n');
    await stage.serve();
    stage.url = stage.url.split("/#")[0];
    const page = await stage.tab();
    stage.server.kill("SIGTERM");
    await page.until(() => /server is (stopping|going)/.test(game.client.status().reason ?? document.body.textContent));
  }),
);
