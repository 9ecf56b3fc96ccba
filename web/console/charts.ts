import { element } from "../client/ui/dom";
import { prepare } from "./widgets";

/** One second. */
export interface Point {
  tick_ms: number;
  edge_ms: number;
  bytes_sent: number;
  journal_lag: number;
  players: number;
}

const SERIES: { title: string; unit: string; of: (point: Point) => number }[] = [
  { title: "Tick time", unit: " ms", of: (point) => point.tick_ms },
  { title: "Edge time", unit: " ms", of: (point) => point.edge_ms },
  { title: "Sent", unit: " kB/s", of: (point) => point.bytes_sent / 1000 },
  { title: "Journal lag", unit: " records", of: (point) => point.journal_lag },
];

const short = (value: number) => value.toLocaleString(undefined, { maximumSignificantDigits: 3 });

export function drawCharts(place: HTMLElement, points: Point[]): void {
  const canvases = SERIES.map(() => element("canvas", ""));
  const figures = SERIES.map(({ title, unit, of }, index) => {
    const last = points.at(-1);
    const caption = element("figcaption", "", element("span", "quiet", title), last ? short(of(last)) + unit : "");
    return element("figure", "", caption, canvases[index] ?? "");
  });
  place.replaceChildren(...figures);
  canvases.forEach((canvas, index) => {
    const values = points.map((point) => SERIES[index]?.of(point) ?? 0);
    const { clientWidth: width, clientHeight: height } = canvas;
    const most = Math.max(...values, 1);
    const seconds = Math.max(values.length, 60);
    const context = prepare(canvas);
    context.moveTo(width, height);
    values
      .reverse()
      .forEach((value, age) => context.lineTo(width * (1 - age / seconds), height - (value / most) * (height - 16)));
    context.lineTo(width * (1 - (values.length - 1) / seconds), height);
    context.fillStyle = "#5aa9ff99";
    context.fill();
    context.fillStyle = "#9fadbf";
    context.fillRect(0, height - 1, width, 1);
    context.font = "11px system-ui";
    context.fillText(`up to ${short(most)}, over ${Math.round(seconds / 60)} min`, 0, 11);
  });
}
