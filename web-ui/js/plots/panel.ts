import uPlot from "uplot";
import { add, colour, font, LEFT, RIGHT } from "./dom.ts";
import { amount, isTime, nearest, type Panel, type Range, type Series, type Sheet, type Style } from "./sheet.ts";

const LOOKS: Record<Style, { width: number; dash?: number[]; fill?: number }> = {
  line: { width: 1.75 },
  dashed: { width: 1.5, dash: [6, 3] },
  dotted: { width: 1.5, dash: [1.5, 2.5] },
  area: { width: 0, fill: 0.22 },
  layer: { width: 0, fill: 0.5 },
  floor: { width: 0 },
  ceiling: { width: 0, fill: 0.2 },
  guide: { width: 1, dash: [3, 3] },
};

/** The characters that a sample of the values needs, so that the keys stay put under a moving cursor. */
function widest({ values }: Series): number {
  const every = Math.ceil(values.length / 50);
  return Math.max(2, ...values.filter((_, index) => index % every === 0).map((value) => amount(value ?? 0).length));
}

/** A strip of the sheet, under the common cursor and zoom. */
export interface Strip {
  fit(width: number, range: Range): void;
  /** Shows the values at a place, and gives them in words. */
  read(at: number): string;
  destroy(): void;
}

/** uPlot draws the series. Its own cursor and legend are off, as those belong to the whole sheet. */
export class PanelStrip implements Strip {
  readonly #sheet: Sheet;
  readonly #panel: Panel;
  readonly #plot: uPlot;
  readonly #readouts = new Map<Series, HTMLElement>();

  constructor(parent: Element, sheet: Sheet, panel: Panel, height: number) {
    this.#sheet = sheet;
    this.#panel = panel;
    const head = add(parent, "div", "plot-head");
    add(head, "h3", "", panel.title);
    // The run as given leads, and is drawn last.
    const own = panel.series.filter(({ style }) => style === "line");
    const others = panel.series.filter(({ style }) => style !== "line");
    for (const series of [...own, ...others].filter(({ label }) => label !== "")) {
      const key = add(head, "span", `plot-key is-${series.style}`, series.label);
      key.style.setProperty("--ink", `var(--${series.colour})`);
      const readout = add(key, "b", "");
      readout.style.minWidth = `${widest(series) + 1.5 * panel.suffix.length}ch`;
      this.#readouts.set(series, readout);
    }

    const drawn = [...others, ...own];
    const lower = (index: number) =>
      drawn[index]?.style === "ceiling" || (drawn[index]?.style === "layer" && drawn[index - 1]?.style === "layer");
    const stepped = isTime(sheet) ? uPlot.paths.stepped?.({ align: 1 }) : undefined;
    const options: uPlot.Options = {
      width: parent.clientWidth,
      height,
      padding: [7, RIGHT, 7, 0],
      pxAlign: isTime(sheet),
      cursor: { show: false },
      legend: { show: false },
      select: { show: false, left: 0, top: 0, width: 0, height: 0 },
      scales: {
        x: { time: false },
        y: { range: (_plot, _least, most) => [0, panel.end || uPlot.rangeNum(0, most, 0.05, true)[1]] },
      },
      axes: [
        { show: false },
        {
          size: LEFT,
          gap: 4,
          space: 26,
          font: font(),
          stroke: colour("muted"),
          ticks: { show: false },
          grid: { stroke: colour("line"), width: 1 },
          values: (_plot, ticks) => ticks.map((tick) => amount(tick) + panel.suffix),
          ...(panel.ticks.length > 0 && { splits: panel.ticks }),
        },
      ],
      series: [
        {},
        ...drawn.map((series): uPlot.Series => {
          const { width, dash, fill } = LOOKS[series.style];
          return {
            width,
            stroke: colour(series.colour),
            points: { show: false },
            ...(dash && { dash: dash.map((length) => length * devicePixelRatio) }),
            ...(fill && { fill: colour(series.colour, fill) }),
            ...(stepped && { paths: stepped }),
          };
        }),
      ],
      bands: drawn.flatMap((_, index): uPlot.Band[] => (lower(index) ? [{ series: [index + 1, index] }] : [])),
    };
    this.#plot = new uPlot(options, [sheet.x, ...drawn.map(({ values }) => values)], add(parent, "div", ""));
  }

  fit(width: number, [min, max]: Range): void {
    this.#plot.batch(() => {
      if (width !== this.#plot.width) this.#plot.setSize({ width, height: this.#plot.height });
      this.#plot.setScale("x", { min, max });
    });
  }

  read(at: number): string {
    const words: string[] = [];
    const index = nearest(this.#sheet.x, at);
    let edge = 0;
    for (const series of this.#panel.series) {
      let value = series.values[index] ?? null;
      if (series.style === "layer" && value !== null) [value, edge] = [value - edge, value];
      const text = value === null ? "–" : amount(value) + this.#panel.suffix;
      this.#readouts.get(series)?.replaceChildren(text);
      if (series.label !== "") words.push(`${series.label} ${text}`);
    }
    return `${this.#panel.title}: ${words.join(", ")}`;
  }

  destroy(): void {
    this.#plot.destroy();
  }
}
