/** Stacked plots with one axis, one cursor and one zoom. `components/form/chart.rs` describes a sheet call by call. */

import { add, LEFT, RIGHT } from "./plots/dom.ts";
import { LaneStrip } from "./plots/lanes.ts";
import { PanelStrip, type Strip } from "./plots/panel.ts";
import { amount, elapsed, isTime, nearest, type Range, type Sheet, type Style, ticks } from "./plots/sheet.ts";

/** A shorter drag, in pixels, only moves the cursor. */
const LEAST_DRAG = 8;
/** The closest zoom shows about so many points. */
const FEWEST_POINTS = 8;

export class Plots {
  readonly #frame: HTMLElement;
  readonly #body: HTMLElement;
  readonly #marker: HTMLElement;
  readonly #cursor: HTMLElement;
  readonly #selection: HTMLElement;
  readonly #ticks: HTMLElement;
  readonly #place: HTMLElement;
  readonly #spoken: HTMLElement;
  readonly #reset: HTMLButtonElement;
  readonly #resizes = new ResizeObserver(() => this.#fit());
  readonly #ended = new AbortController();

  #sheet: Sheet = { x: [], unit: "", panels: [], lanes: [] };
  #strips: Strip[] = [];
  #whole: Range = [0, 1];
  #range: Range = [0, 1];
  #marked = Number.NaN;
  /** Where the user has put the cursor. */
  #at: number | undefined;
  #dragFrom: number | undefined;

  constructor(host: HTMLElement) {
    host.className = "plots";
    this.#frame = add(host, "div", "plot-frame");
    this.#frame.tabIndex = 0;
    this.#frame.setAttribute("role", "application");
    this.#frame.setAttribute(
      "aria-label",
      "Plots. The arrow keys move the cursor, plus and minus zoom, Escape resets.",
    );
    this.#frame.style.setProperty("--left", `${LEFT}px`);
    this.#frame.style.setProperty("--right", `${RIGHT}px`);
    this.#body = add(this.#frame, "div", "");
    const overlay = add(this.#frame, "div", "plot-overlay");
    this.#selection = add(overlay, "div", "plot-selection");
    this.#marker = add(overlay, "div", "plot-marker");
    this.#cursor = add(overlay, "div", "plot-cursor");
    this.#ticks = add(add(this.#frame, "div", "plot-ruler"), "div", "");
    this.#place = document.createElement("b");
    this.#spoken = add(host, "p", "visually-hidden");
    this.#spoken.setAttribute("aria-live", "polite");

    const tools = add(host, "div", "plot-tools");
    add(tools, "span", "muted small", "Drag across to zoom.");
    const button = (label: string, action: () => void) =>
      Object.assign(add(tools, "button", "small", label), { type: "button", onclick: action });
    button("Zoom in", () => this.#zoomBy(0.5));
    button("Zoom out", () => this.#zoomBy(2));
    this.#reset = button("Show all", () => this.#zoom(this.#whole));

    this.#listen();
    this.#resizes.observe(this.#frame);
  }

  begin(x: Float64Array, unit: string): void {
    this.#sheet = { x: Array.from(x), unit, panels: [], lanes: [] };
  }

  panel(title: string, end: number, ticks: Float64Array, suffix: string): void {
    this.#sheet.panels.push({ title, end, ticks: Array.from(ticks), suffix, series: [] });
  }

  /** Of the last panel. NaN is a gap. */
  series(label: string, style: Style, colour: string, numbers: Float64Array): void {
    const values = Array.from(numbers, (value) => (Number.isNaN(value) ? null : value));
    this.#sheet.panels.at(-1)?.series.push({ label, style, colour, values });
  }

  lane(name: string, colour: string): void {
    this.#sheet.lanes.push({ name, colour, events: [] });
  }

  /** Of the last lane. */
  event(from: number, until: number, message: string): void {
    this.#sheet.lanes.at(-1)?.events.push({ from, until, message });
  }

  /** Draws the sheet. The zoom stays if the axis is as long as before. */
  finish(): void {
    const end = Math.max(this.#sheet.x.at(-1) ?? 0, 1);
    if (end !== this.#whole[1]) [this.#whole, this.#range, this.#at] = [[0, end], [0, end], undefined];
    // So that the page does not scroll while the panels are away.
    this.#body.style.minHeight = `${this.#body.offsetHeight}px`;
    for (const strip of this.#strips) strip.destroy();
    this.#body.replaceChildren();
    const { panels, lanes } = this.#sheet;
    this.#strips = panels.map((panel, index) => {
      const height = isTime(this.#sheet) || index > 0 ? 112 : 190;
      return new PanelStrip(this.#body, this.#sheet, panel, height);
    });
    if (lanes.length > 0) this.#strips.push(new LaneStrip(this.#body, lanes));
    this.#fit();
    // uPlot takes its size in a microtask.
    queueMicrotask(() => this.#body.style.removeProperty("min-height"));
  }

  /** NaN takes the marker away. */
  mark(at: number, label: string, colour: string): void {
    this.#marked = at;
    this.#marker.style.setProperty("--ink", `var(--${colour})`);
    this.#marker.dataset.label = label;
    this.#show();
  }

  destroy(): void {
    this.#ended.abort();
    this.#resizes.disconnect();
    for (const strip of this.#strips) strip.destroy();
  }

  #listen(): void {
    const [frame, { signal }] = [this.#frame, this.#ended];
    const point = (event: PointerEvent) => {
      const { left, width } = this.#ticks.getBoundingClientRect();
      const [from, to] = this.#range;
      this.#at = from + (to - from) * Math.min(Math.max((event.clientX - left) / width, 0), 1);
      this.#show();
    };
    const release = () => {
      const [from, to] = [this.#dragFrom, this.#at];
      this.#dragFrom = undefined;
      if (from === undefined || to === undefined) return;
      const isLong = Math.abs(this.#share(to) - this.#share(from)) * this.#ticks.clientWidth >= LEAST_DRAG;
      this.#zoom(isLong ? [Math.min(from, to), Math.max(from, to)] : this.#range);
    };
    frame.onpointermove = point;
    frame.onpointerdown = (event) => {
      point(event);
      // A finger scrolls, and moves the cursor.
      if (event.pointerType === "touch" || event.button !== 0) return;
      this.#dragFrom = this.#at;
      frame.setPointerCapture(event.pointerId);
    };
    frame.onpointerup = release;
    frame.onpointerleave = (event) => {
      if (event.pointerType === "touch") return;
      this.#at = this.#dragFrom = undefined;
      this.#show();
    };
    frame.ondblclick = () => this.#zoom(this.#whole);
    frame.onkeydown = (event) => {
      const action = this.#keys[event.key];
      if (action === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
      this.#spoken.textContent = this.#show();
    };
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.finish(), { signal });
  }

  readonly #keys: Record<string, () => void> = {
    ArrowLeft: () => this.#step(-1),
    ArrowRight: () => this.#step(1),
    "+": () => this.#zoomBy(0.5),
    "=": () => this.#zoomBy(0.5),
    "-": () => this.#zoomBy(2),
    Escape: () => this.#zoom(this.#whole),
  };

  /** A hundredth of the range, or at least a point. At the edge the range follows. */
  #step(direction: -1 | 1): void {
    const [{ x }, [from, to], now] = [this.#sheet, this.#range, this.#resting()];
    const [own, far] = [nearest(x, now), nearest(x, now + (direction * (to - from)) / 100)];
    const at = x[far === own ? own + direction : far] ?? now;
    const shift = Math.max(at - to, 0) + Math.min(at - from, 0);
    this.#at = at;
    this.#zoom([from + shift, to + shift]);
  }

  #zoomBy(factor: number): void {
    const [from, to] = this.#range;
    const known = this.#at ?? this.#marked;
    const centre = known >= from && known <= to ? known : (from + to) / 2;
    this.#zoom([centre - (centre - from) * factor, centre + (to - centre) * factor]);
  }

  #zoom([from, to]: Range): void {
    const end = this.#whole[1];
    const length = Math.min(Math.max(to - from, (end * FEWEST_POINTS) / this.#sheet.x.length), end);
    const start = Math.min(Math.max((from + to - length) / 2, 0), end - length);
    this.#range = [start, start + length];
    this.#fit();
  }

  #fit(): void {
    const width = this.#frame.clientWidth;
    if (width <= LEFT + RIGHT) return;
    for (const strip of this.#strips) strip.fit(width, this.#range);
    this.#ticks.replaceChildren();
    for (const at of ticks(this.#sheet, this.#range, (width - LEFT - RIGHT) / 64)) {
      this.#put(add(this.#ticks, "span", "", isTime(this.#sheet) ? elapsed(at) : amount(at)), at);
    }
    this.#ticks.append(this.#place);
    this.#reset.disabled = this.#range[1] - this.#range[0] >= this.#whole[1];
    this.#show();
  }

  /** Where values are read: at the cursor, or else at the end of time, or at the marked count. */
  #resting(): number {
    const [from, to] = this.#range;
    const at = this.#at ?? (isTime(this.#sheet) || Number.isNaN(this.#marked) ? to : this.#marked);
    return Math.min(Math.max(at, from), to);
  }

  /** Moves the lines and the readouts, and gives them in words. */
  #show(): string {
    const { x, unit } = this.#sheet;
    const at = x[nearest(x, this.#resting())] ?? 0;
    const place = isTime(this.#sheet) ? elapsed(at) : `${at} ${unit}`;
    this.#put(this.#marker, this.#marked);
    this.#put(this.#cursor, this.#at === undefined ? Number.NaN : at);
    this.#put(this.#place, Math.min(Math.max(at, this.#range[0]), this.#range[1]));
    this.#place.textContent = place;
    const taken = this.#place.getBoundingClientRect();
    const labels = Array.from(this.#ticks.querySelectorAll("span"), (it) => [it, it.getBoundingClientRect()] as const);
    for (const [label, { left, right }] of labels) {
      label.classList.toggle("covered", right + 4 > taken.left && left - 4 < taken.right);
    }
    const [from, to] = [this.#dragFrom ?? Number.NaN, this.#at ?? Number.NaN];
    this.#put(this.#selection, Math.min(from, to));
    this.#selection.style.width = `${Math.abs(this.#share(to) - this.#share(from)) * 100}%`;
    return [place, ...this.#strips.map((strip) => strip.read(at))].join(". ");
  }

  #share(at: number): number {
    const [from, to] = this.#range;
    return (at - from) / (to - from);
  }

  #put(element: HTMLElement, at: number): void {
    const share = this.#share(at);
    element.hidden = !(share >= 0 && share <= 1);
    element.style.setProperty("--share", String(share));
    element.classList.toggle("late", share > 0.75);
  }
}
