/** What is plotted, and how its numbers are written. */

/**
 * `line`, `dashed` and `dotted` are runs. `area` is filled down to zero. A `layer` gives its upper edge, and lies on the
 * layer before it. `floor` and then `ceiling` bound a band, and `guide` is a thin dashed line.
 */
export type Style = "line" | "dashed" | "dotted" | "area" | "layer" | "floor" | "ceiling" | "guide";

export interface Series {
  /** Empty for one that has no key. */
  label: string;
  style: Style;
  /** A design token, without its dashes. */
  colour: string;
  values: (number | null)[];
}

export interface Panel {
  title: string;
  /** The top of the axis, or 0 to fit the values. */
  end: number;
  ticks: number[];
  suffix: string;
  series: Series[];
}

export interface Lane {
  name: string;
  colour: string;
  events: { from: number; until: number; message: string }[];
}

export interface Sheet {
  /** Rising. */
  x: number[];
  /** `seconds`, whose values hold until the next, or the plural of what is counted. */
  unit: string;
  panels: Panel[];
  lanes: Lane[];
}

export type Range = readonly [from: number, to: number];

const TIME_UNITS = [
  [86_400, "d"],
  [3600, "h"],
  [60, "m"],
  [1, "s"],
] as const;
const TIME_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200];

const plain = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function amount(value: number): string {
  return value >= 10_000 ? compact.format(value) : plain.format(Number(value.toPrecision(value < 1000 ? 3 : 4)));
}

export function isTime(sheet: Sheet): boolean {
  return sheet.unit === "seconds";
}

/** `9d4h30m`. */
export function elapsed(seconds: number): string {
  let rest = Math.round(seconds);
  const parts = TIME_UNITS.map(([length, unit]) => {
    const count = Math.floor(rest / length);
    rest %= length;
    return count > 0 ? `${count}${unit}` : "";
  });
  return parts.join("") || "0";
}

/** Round places within a range, about `most` at most. */
export function ticks(sheet: Sheet, [from, to]: Range, most: number): number[] {
  const least = (to - from) / Math.max(most, 1);
  const round = (size: number) => {
    const power = 10 ** Math.floor(Math.log10(Math.max(size, 1)));
    return ([1, 2, 5].find((factor) => factor * power >= size) ?? 10) * power;
  };
  const step = isTime(sheet)
    ? (TIME_STEPS.find((step) => step >= least) ?? round(least / 86_400) * 86_400)
    : round(least);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** The place in `x` of the value that is nearest to `at`. */
export function nearest(x: number[], at: number): number {
  const next = x.findIndex((value) => value >= at);
  if (next <= 0) return next === 0 ? 0 : x.length - 1;
  return at - (x[next - 1] ?? 0) < (x[next] ?? 0) - at ? next - 1 : next;
}
