/** Moves the line between the editor and the results. css/shell.css reads `--split`. */

const [LEAST, FIRST, MOST] = [20, 38, 65];
const STEPS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2, Home: -100, End: 100 };

export function makeSplitter(line: HTMLElement): void {
  let percent = FIRST;
  const move = (to: number): void => {
    percent = Math.min(MOST, Math.max(LEAST, to));
    line.parentElement?.style.setProperty("--split", `${percent}%`);
    line.setAttribute("aria-valuenow", String(Math.round(percent)));
  };
  line.setAttribute("aria-valuemin", String(LEAST));
  line.setAttribute("aria-valuemax", String(MOST));
  move(FIRST);

  line.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    line.setPointerCapture(event.pointerId);
  });
  line.addEventListener("pointermove", (event) => {
    if (line.hasPointerCapture(event.pointerId)) {
      move((event.clientX / innerWidth) * 100);
    }
  });
  line.addEventListener("dblclick", () => move(FIRST));
  line.addEventListener("keydown", (event) => move(percent + (STEPS[event.key] ?? 0)));
}
