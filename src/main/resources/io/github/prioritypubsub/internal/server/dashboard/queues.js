import { byId, fill, fromTemplate, paint, renderList, setText } from "./dom.js";
import { ago, duration, number, plural } from "./format.js";
import { PauseButton } from "./pause-button.js";
import { colourOf } from "./series.js";
import { toneOf } from "./summary.js";

/** A longer list folds to its highest queues and as many of those in trouble. */
const FOLD = 8;
const RECENT_ERROR_SECONDS = 60;

/** For the problems and states that do not read well as they are spelled. */
const LABELS = {
  held_behind_higher: "Held",
  oversized: "Message too large",
  unread: "May be late",
};

const inTrouble = ({ diagnosis }) => diagnosis.level !== "ok";

/** Without case and accents. */
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The table of queues. A row lives as long as its queue, so focus survives a refresh. */
export class QueueTable {
  #actions;
  #rows = new Map();
  #pauseButtons = new WeakMap();
  #unfolded = false;

  /** Folded rows that a problem made visible. They stay, so that none vanishes under the pointer. */
  #broughtOut = new Set();

  /** `actions` has `setPaused(name, paused, everywhere)`, `openDeadLetters(name)` and `redraw()`. */
  constructor(actions) {
    this.#actions = actions;
    byId("filter").addEventListener("input", actions.redraw);
    byId("show-all").addEventListener("click", () => this.#toggleFold());
  }

  /** The queues that pass the filter. */
  matching(queues) {
    const wanted = plain(byId("filter").value.trim());
    return queues.filter(({ name }) => plain(name).includes(wanted));
  }

  /** `shared` is whether this replica shares a store with others. */
  render(queues, series, shared) {
    this.#keepRowsFor(queues);
    const matching = this.matching(queues);
    const shown = new Set(this.#unfolded ? matching : this.#fold(matching));
    queues.forEach((queue, index) => {
      const row = this.#rows.get(queue.name);
      this.#renderPause(row, queue, shared);
      row.hidden = !shown.has(queue);
      if (!row.hidden) {
        paint(row, colourOf(series, queue.name));
        renderRow(row, queue, index + 1);
      }
    });
    byId("filter").hidden = byId("queues-footer").hidden =
      queues.length <= FOLD && !byId("filter").value;
    byId("show-all").hidden = matching.length <= FOLD;
    setText(
      byId("show-all"),
      this.#unfolded ? "Show fewer" : `Show all ${matching.length}`,
    );
    setText(
      byId("queues-shown"),
      matching.length
        ? `Showing ${shown.size} of ${queues.length} queues`
        : "No queue has that in its name.",
    );
  }

  /** A plain resume cannot undo a pause everywhere, so it is not offered. */
  #renderPause(row, queue, shared) {
    const { here, everywhere } = this.#pauseButtons.get(row);
    const toggle = row.querySelector(".toggle");
    here.render(queue.state === "paused", !row.hidden && !toggle.hidden);
    everywhere.render(queue.paused_everywhere, !row.hidden);
    toggle.hidden = queue.paused_everywhere;
    row.querySelector(".toggle-everywhere").hidden = !shared;
  }

  /** The button moves with the end of the list, so focus the first new row, or scroll back to the button. */
  #toggleFold() {
    const folded = [...this.#rows.values()].filter((row) => row.hidden);
    this.#unfolded = !this.#unfolded;
    this.#broughtOut.clear();
    this.#actions.redraw();
    const firstNew = folded.find((row) => !row.hidden);
    if (firstNew) {
      firstNew.querySelector("th").focus();
    } else {
      byId("show-all").scrollIntoView({ block: "nearest" });
    }
  }

  #fold(queues) {
    queues
      .slice(FOLD)
      .filter(inTrouble)
      .slice(0, FOLD)
      .forEach(({ name }) => this.#broughtOut.add(name));
    return queues.filter(
      ({ name }, index) => index < FOLD || this.#broughtOut.has(name),
    );
  }

  #keepRowsFor(queues) {
    const names = queues.map((queue) => queue.name);
    if (JSON.stringify(names) !== JSON.stringify([...this.#rows.keys()])) {
      const focused = document.activeElement;
      this.#rows = new Map(
        names.map((name) => [
          name,
          this.#rows.get(name) ?? this.#createRow(name),
        ]),
      );
      byId("queues").replaceChildren(...this.#rows.values());
      focused.focus({ preventScroll: true });
    }
  }

  #createRow(name) {
    const row = fromTemplate("queue-row");
    row.dataset.queue = name;
    const button = (selector, everywhere) =>
      new PauseButton(
        row.querySelector(selector),
        name,
        everywhere,
        this.#actions.setPaused,
      );
    this.#pauseButtons.set(row, {
      here: button(".toggle", false),
      everywhere: button(".toggle-everywhere", true),
    });
    const letters = row.querySelector(".open-letters");
    letters.setAttribute("aria-label", `Dead letters of ${name}`);
    letters.addEventListener("click", () =>
      this.#actions.openDeadLetters(name),
    );
    return row;
  }
}

function renderRow(row, queue, rank) {
  const { problem } = queue.diagnosis;
  const held = problem === "none" && queue.state !== "polling";
  row.dataset.tone = held ? "neutral" : toneOf(queue.diagnosis);
  fill(row, {
    rank: String(rank),
    name: queue.name,
    broker: queue.broker,
    badge: label(problem === "none" ? queue.state : problem),
    reason: queue.reason,
    "last-poll": lastPoll(queue),
    "last-error": lastError(queue),
    losses: losses(queue),
  });
  renderWaiting(row, queue);
  renderTenants(row.querySelector(".tenants"), queue.tenants);
  renderFigure(row, "running", queue.running, number);
  renderFigure(row, "done", queue.rates.done, number);
  renderFigure(row, "failed", queue.rates.failed, number);
  row
    .querySelector(".last-error")
    .classList.toggle(
      "recent",
      queue.last_error?.age_seconds < RECENT_ERROR_SECONDS,
    );
  row.querySelector(".open-letters").hidden = !queue.has_dead_letters;
}

const label = (word) =>
  LABELS[word] ?? word[0].toUpperCase() + word.slice(1).replaceAll("_", " ");

function renderWaiting(row, queue) {
  const bound = queue.oldest_wait_estimated ? "≤ " : "";
  renderFigure(
    row,
    "oldest",
    queue.oldest_wait_seconds,
    (seconds) => bound + duration(seconds),
  );
  row.querySelector(".oldest").classList.toggle("late", queue.late);
  const cell = row.querySelector(".waiting");
  setText(cell, waiting(queue));
  cell.classList.toggle("nothing", !queue.waiting && !queue.more_at_broker);
  cell.title = `${queue.backlog == null ? "Not known" : number(queue.backlog)} at the broker, ${number(queue.buffered)} buffered, ${number(queue.in_backoff)} in backoff`;
}

/** Where the broker tells no backlog, the count is only of what this replica has seen. */
function waiting({ waiting: count, backlog, more_at_broker: more }) {
  if (backlog != null) return number(count);
  if (more) return count ? `${number(count)}+` : "some";
  return number(count || null);
}

function renderTenants(list, tenants) {
  renderList(
    list,
    tenants,
    () => fromTemplate("tenant"),
    (item, { name, running, buffered }) =>
      fill(item, {
        tenant: name || "(none)",
        load: `: ${number(running)} running, ${number(buffered)} buffered`,
      }),
  );
}

function renderFigure(row, name, value, format) {
  const cell = row.querySelector(`.${name}`);
  setText(cell, format(value));
  cell.classList.toggle("nothing", !value);
}

function lastPoll({ state, last_good_poll_seconds: seconds }) {
  if (state !== "broker_error") return "";
  return seconds == null
    ? "No good poll yet"
    : `Last good poll ${ago(seconds)}`;
}

/** Totals since the start, because the rates cover only the last few seconds. */
function losses({ counts }) {
  const parts = [
    counts.dead_lettered && `${number(counts.dead_lettered)} dead-lettered`,
    counts.dropped && `${number(counts.dropped)} dropped`,
    counts.moved && `${number(counts.moved)} moved to overflow`,
    counts.preempted && `${number(counts.preempted)} preempted`,
    counts.lost_leases && plural(counts.lost_leases, "lost lease"),
  ].filter(Boolean);
  return parts.length ? `${parts.join(", ")} since the start` : "";
}

function lastError({ last_error: error, reason }) {
  return error && error.message !== reason
    ? `Last error ${ago(error.age_seconds)}: ${error.message}`
    : "";
}
