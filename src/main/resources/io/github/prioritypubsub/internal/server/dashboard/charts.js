import { byId, fill, fromTemplate, paint, renderList } from "./dom.js";
import { ago, duration, number } from "./format.js";
import { GAP_MS, KEPT_MS } from "./history.js";

// The size of the template's viewBox.
const WIDTH = 1000;
const HEIGHT = 100;
const MINUTE_MS = 60_000;

/** Lines over time. Its legend has the newest values, or those that a pointer or the keys choose. */
class Chart {
  #element = fromTemplate("chart");
  #format;
  #ceiling;
  #pointer = null;
  #lines = [];
  #times = [];

  /** `ceiling` turns the highest value into the top of the axis. */
  constructor(section, format, ceiling) {
    this.#format = format;
    this.#ceiling = ceiling;
    section.append(this.#element);
    const plot = this.#element.querySelector("svg");
    const follow = ({ clientX }) => {
      const { left, width } = plot.getBoundingClientRect();
      this.#point(((clientX - left) / width) * WIDTH);
    };
    plot.addEventListener("pointermove", follow);
    plot.addEventListener("pointerdown", follow);
    // Lifting a finger fires pointerleave, but only then can the legend be read.
    plot.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch") this.#point(null);
    });
    plot.addEventListener("blur", () => this.#point(null));
    plot.addEventListener("keydown", (event) => this.#step(event));
  }

  /** Each line has a `label`, a `colour`, perhaps `dashed`, and for each time a value or null. */
  render(times, lines) {
    this.#times = times;
    this.#lines = lines;
    const top = this.#ceiling(
      Math.max(0, ...lines.flatMap((line) => line.values)),
    );
    fill(this.#element, {
      top: this.#format(top),
      middle: this.#format(top / 2),
      start: `${this.#span() / MINUTE_MS} min ago`,
    });
    // The highest queue is drawn last, so that nothing covers it.
    renderList(
      this.#element.querySelector(".lines"),
      [...lines].reverse(),
      () => fromTemplate("chart-line").firstElementChild,
      (path, line) => {
        paint(path, line.colour);
        path.classList.toggle("dashed", line.dashed === true);
        path.setAttribute("d", this.#trace(line.values, top));
      },
    );
    this.#renderLegend();
  }

  #point(x) {
    this.#pointer = x;
    this.#renderLegend();
  }

  #step(event) {
    const last = this.#times.length - 1;
    const at = this.#pointed();
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[
      event.key
    ];
    if (to !== undefined) {
      event.preventDefault();
      this.#point(to >= last ? null : this.#x(this.#times[Math.max(0, to)]));
    }
  }

  /** The index of the time that the legend shows. */
  #pointed() {
    const index = this.#times.findIndex(
      (time) => this.#pointer !== null && this.#x(time) >= this.#pointer,
    );
    return index < 0 ? this.#times.length - 1 : index;
  }

  #renderLegend() {
    const pointing = this.#pointer !== null;
    const under = this.#pointed();
    const time = this.#times.at(under);
    const age = (this.#times.at(-1) - time) / 1000;
    fill(this.#element, { end: age ? `values of ${ago(age)}` : "latest" });
    this.#element
      .querySelector(".cursor")
      .setAttribute("d", pointing ? `M${this.#x(time)} 0V${HEIGHT}` : "");
    renderList(
      this.#element.querySelector(".legend"),
      this.#lines,
      () => fromTemplate("legend-entry"),
      (entry, line) => {
        paint(entry, line.colour);
        fill(entry, {
          label: line.label,
          value: this.#format(line.values.at(under)),
        });
      },
    );
  }

  /** Breaks the line where nothing is known. A lone value shows as a dot. */
  #trace(values, top) {
    return values
      .map((value, index) => {
        if (value === null) return "";
        const time = this.#times[index];
        const point = `${this.#x(time).toFixed(1)} ${(HEIGHT * (1 - value / top)).toFixed(1)}`;
        const joined =
          values[index - 1] != null && time - this.#times[index - 1] < GAP_MS;
        return joined ? `L${point}` : `M${point}h0`;
      })
      .join("");
  }

  #x(time) {
    return WIDTH * (1 - (this.#times.at(-1) - time) / this.#span());
  }

  /** Grows a minute at a time, so that a page just opened is not all blank. */
  #span() {
    const minutes = Math.ceil(
      (this.#times.at(-1) - this.#times[0]) / MINUTE_MS,
    );
    return Math.min(KEPT_MS, Math.max(1, minutes) * MINUTE_MS);
  }
}

/** Rounds up to a number whose half also makes a short axis label. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 3, 4, 6, 8, 10].find((step) => step * power >= value);
}

function roundUpSeconds(seconds) {
  const unit = [86_400, 3600, 60].find((size) => seconds > 2 * size) ?? 1;
  return unit * roundUp(Math.max(0.01, seconds / unit));
}

const throughput = new Chart(byId("throughput"), number, (rate) =>
  roundUp(Math.max(1, rate)),
);
const wait = new Chart(byId("wait"), duration, roundUpSeconds);

export function renderCharts({ samples }, series) {
  const times = samples.map((sample) => sample.time);
  const line =
    (read, combine) =>
    ({ label, colour, names }) => ({
      label,
      colour,
      values: samples.map((sample) => {
        const known = names.flatMap(
          (name) => read(sample.queues.get(name)) ?? [],
        );
        return known.length ? known.reduce(combine) : null;
      }),
    });
  const sum = (a, b) => a + b;
  const done = line((queue) => queue?.rates.done, sum);
  const failed = line((queue) => queue?.rates.failed, sum);
  const longestWait = line(
    (queue) => {
      const waits = [queue?.wait_seconds, queue?.oldest_wait_seconds].filter(
        (seconds) => seconds != null,
      );
      return waits.length ? Math.max(...waits) : null;
    },
    (a, b) => Math.max(a, b),
  );

  const failures = failed({
    label: "failed",
    colour: "var(--bad)",
    names: series.flatMap(({ names }) => names),
  });
  throughput.render(times, [
    ...series.map(done),
    ...(failures.values.some(Boolean) ? [{ ...failures, dashed: true }] : []),
  ]);
  wait.render(times, series.map(longestWait));
}
