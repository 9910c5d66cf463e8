import { add, colour } from "./dom.ts";
import type { Strip } from "./panel.ts";
import { elapsed, type Lane, type Range } from "./sheet.ts";

/** An event this near to the cursor, in pixels, is read out. */
const REACH = 6;

/** A row of marks for each kind of event, and the words of the one under the cursor. */
export class LaneStrip implements Strip {
  readonly #rows: { lane: Lane; canvas: HTMLCanvasElement }[];
  readonly #message: HTMLElement;
  #reach = 0;

  constructor(parent: Element, lanes: Lane[]) {
    const head = add(parent, "div", "plot-head");
    add(head, "h3", "", "Events");
    this.#message = add(head, "span", "plot-event");
    this.#rows = lanes.map((lane) => {
      const row = add(parent, "div", "plot-lane");
      add(row, "span", "", lane.name);
      return { lane, canvas: add(row, "canvas", "") };
    });
  }

  fit(_width: number, [from, to]: Range): void {
    for (const { lane, canvas } of this.#rows) {
      canvas.width = canvas.clientWidth * devicePixelRatio;
      const [pen, scale] = [canvas.getContext("2d"), canvas.width / (to - from)];
      if (pen === null) continue;
      pen.fillStyle = colour(lane.colour);
      for (const event of lane.events) {
        const left = (event.from - from) * scale - devicePixelRatio;
        pen.fillRect(left, 0, (event.until - event.from) * scale + 2 * devicePixelRatio, canvas.height);
      }
      this.#reach = (REACH * devicePixelRatio) / scale;
    }
  }

  read(at: number): string {
    const distance = ({ from, until }: Lane["events"][number]) => Math.max(from - at, at - until, 0);
    // Of events that are as near, the graver kinds come last.
    const near = this.#rows.flatMap(({ lane }) => lane.events).filter((event) => distance(event) <= this.#reach);
    const event = near.reverse().sort((a, b) => distance(a) - distance(b))[0];
    const words = event ? `${elapsed(event.from)}: ${event.message}` : "";
    this.#message.textContent = words;
    return words;
  }

  destroy(): void {}
}
