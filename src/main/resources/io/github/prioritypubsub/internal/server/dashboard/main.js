import * as api from "./api.js";
import { renderCharts } from "./charts.js";
import { closeDeadLetters, openDeadLetters } from "./dead-letters.js";
import { byId, setText } from "./dom.js";
import { ago } from "./format.js";
import { History } from "./history.js";
import { notify } from "./notice.js";
import { QueueTable } from "./queues.js";
import { seriesOf } from "./series.js";
import { renderSharedState } from "./shared-state.js";
import { renderSlots } from "./slots.js";
import { hideSummary, renderSummary } from "./summary.js";

const REFRESH_MS = 1_000;

const history = new History();
const table = new QueueTable({ setPaused, openDeadLetters, redraw });
let status;
let lastRequest;
let refreshTimer;

byId("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  api.token.set(byId("token").value.trim());
  byId("token").value = "";
  refresh();
});
byId("forget-token").addEventListener("click", () => {
  api.token.forget();
  location.reload();
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && byId("token-form").hidden) {
    refresh();
  }
});
refresh();

async function refresh() {
  clearTimeout(refreshTimer);
  const request = (lastRequest = api.status());
  const [answer] = await Promise.allSettled([request]);
  if (request !== lastRequest) {
    return;
  }
  if (answer.reason?.status === 401) {
    askForToken();
    return;
  }
  // Status costs broker calls, so a hidden tab stops asking for it.
  refreshTimer = setTimeout(() => document.hidden || refresh(), REFRESH_MS);
  byId("token-form").hidden = true;
  byId("forget-token").hidden = !api.token.get();
  byId("board").classList.toggle("stale", !answer.value);
  if (answer.value) {
    showStatus(answer.value);
  } else {
    showFailure(answer.reason);
  }
}

function showStatus(fresh) {
  status = fresh;
  history.add(status, Date.now());
  showConnection("good", "Live");
  byId("replica").hidden = false;
  setText(byId("replica").querySelector("b"), status.replica);
  byId("board").hidden = status.queues.length === 0;
  renderSummary(status.summary);
  redraw();
}

function redraw() {
  const series = seriesOf(table.matching(status.queues));
  table.render(status.queues, series, Boolean(status.replicas));
  renderCharts(history, series);
  renderSlots(status, series);
  renderSharedState(status);
}

function showFailure(error) {
  const last = history.samples.at(-1);
  const age = last
    ? `The last status came ${ago((Date.now() - last.time) / 1000)}.`
    : "";
  showConnection("bad", "Not live");
  renderSummary([
    {
      level: "critical",
      headline: error.status
        ? "The daemon gives no status"
        : "No answer from the daemon",
      explanation: `${error.status ? `It says: ${error.message}.` : "It has stopped, or cannot be reached from here."} ${age}`,
      next_step: "Read the daemon's log. This page keeps trying.",
    },
  ]);
}

function askForToken() {
  setText(
    byId("token-error"),
    api.token.get() ? "The server refused that token." : "",
  );
  api.token.forget();
  closeDeadLetters();
  hideSummary();
  showConnection("neutral", "Locked");
  byId("board").hidden = byId("forget-token").hidden = true;
  byId("token-form").hidden = false;
  byId("token").focus();
}

function showConnection(tone, text) {
  byId("connection").dataset.tone = tone;
  setText(byId("connection"), text);
}

async function setPaused(name, paused, everywhere) {
  try {
    await (paused ? api.pause : api.resume)(name, everywhere);
    const where = everywhere
      ? "on every replica that shares the store."
      : "on this replica only. Other replicas are not affected.";
    notify("neutral", `${paused ? "Paused" : "Resumed"} ${name} ${where}`);
  } catch (error) {
    notify(
      "bad",
      `Could not ${paused ? "pause" : "resume"} ${name}: ${error.message}`,
    );
  }
  await refresh();
}
