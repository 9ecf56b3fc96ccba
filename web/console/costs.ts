import { element } from "../client/ui/dom";
import { call } from "./api";
import { table } from "./widgets";

interface Costs {
  handlers: { handler: string; runs: number; failures: number; seconds: number }[];
  owners: { owner: string; instructions: number }[];
  places: { box: string; instructions: number }[];
}

export async function describeCosts(place: (box: string) => Node): Promise<Node[]> {
  const { handlers, owners, places } = await call<Costs>("GET", "rules/costs");
  const none = "No rules have run.";
  return [
    element("h2", "", "Handlers"),
    table(
      ["Handler", "Runs", "Failed", "ms"],
      handlers.slice(0, 20).map((each) => [each.handler, each.runs, each.failures, Math.round(each.seconds * 1000)]),
      none,
    ),
    element("h2", "", "Places"),
    table(
      ["Box", "Instructions"],
      places.map((each) => [place(each.box), each.instructions]),
      none,
    ),
    element("h2", "", "On whose account"),
    table(
      ["Owner", "Instructions"],
      owners.map((each) => [each.owner, each.instructions]),
      none,
    ),
  ];
}
