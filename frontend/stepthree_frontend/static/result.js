// The result's charts, the choice of view, and the exploratory controls.

import { draw, embedded } from "./chart.js";
import { ask, say } from "./server.js";

const figures = embedded("figures");

const charts = document.querySelectorAll("[data-figure]");

// A chart in a closed section has no size yet, so it is drawn when the section opens.
for (const chart of charts) {
  const section = chart.closest("details");
  const show = () => (section?.open ?? true) && draw(chart, figures[chart.dataset.figure]);
  section?.addEventListener("toggle", show);
  addEventListener("afterprint", () => {
    Plotly.purge(chart);
    setTimeout(show);
  });
  show();
}

// Printing waits for no event, and does not resize a drawing.
addEventListener("beforeprint", () => {
  for (const chart of charts) draw(chart, figures[chart.dataset.figure], { width: 660, height: 300 });
});

document.querySelector("[data-views]")?.addEventListener("change", ({ target }) => {
  const chart = document.querySelector(".chart.frontier");
  chart.dataset.figure = target.value;
  draw(chart, figures[target.value]);
  for (const note of document.querySelectorAll("[data-view-note]")) note.hidden = note.dataset.viewNote !== target.value;
});

const form = document.querySelector("[data-explore]");
let asking;
let typing;

async function explore() {
  const [problem, answer, chart] = ["problem", "answer", "tried"].map((part) => document.querySelector(`#explore [data-${part}]`));
  clearTimeout(typing);
  asking?.abort();
  asking = new AbortController();
  let tried;
  try {
    tried = await ask(`${form.action}?${new URLSearchParams(new FormData(form))}`, { signal: asking.signal });
  } catch (error) {
    if (error.name === "AbortError") return;
    tried = { problem: error.message };
  }
  say(problem, tried.problem ?? "");
  answer.innerHTML = tried.answer ?? ""; // The server's template has escaped it.
  chart.hidden = !tried.figure;
  if (tried.figure) await draw(chart, tried.figure);
  form.dispatchEvent(new Event("answered"));
}

form?.addEventListener("submit", (event) => {
  event.preventDefault();
  explore();
});
form?.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(explore, 300);
});
