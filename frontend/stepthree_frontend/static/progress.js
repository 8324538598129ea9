// Follows an analysis, plots each network as it finishes, and gives way to the result.

import { draw, embedded } from "./chart.js";
import { ask, poll, say } from "./server.js";

const STAGES = { prepare: "Preparing the rows", plan: "Training models", train: "Training models", conclude: "Drawing the conclusions" };

function heading({ state, stage, place }) {
  if (place) return `Waiting for a worker: ${place === 1 ? "next" : `number ${place}`} in line`;
  return state === "queued" ? "Waiting for a worker" : (STAGES[stage] ?? STAGES.train);
}

async function follow(card) {
  const chart = card.querySelector("[data-live]");
  const figure = chart && embedded("figure");
  const bar = card.querySelector("progress");
  let seen = 0;
  // A reload would abort the request of a button that was just pressed, such as Cancel.
  let leaving = false;
  document.addEventListener("submit", (event) => (leaving ||= !event.defaultPrevented));
  if (chart) draw(chart, figure);

  await poll(async () => {
    const progress = await ask(`${card.dataset.progress}?offset=${seen}`);
    if (!["queued", "running"].includes(progress.state)) return true;
    card.querySelector("[data-no-worker]").hidden = progress.workers > 0;
    say(card.querySelector("[data-stage]"), heading(progress));
    if (progress.models_expected) {
      const [done, expected] = [progress.models_done, progress.models_expected].map((count) => count.toLocaleString("en-US"));
      Object.assign(bar, { max: progress.models_expected, value: progress.models_done });
      say(card.querySelector("[data-count]"), `${done} of about ${expected} networks are trained.`);
    }
    seen = progress.seen;
    if (chart && progress.points.length) {
      figure.data[0].x.push(...progress.points.map(([gap]) => gap));
      figure.data[0].y.push(...progress.points.map(([, loss]) => loss));
      draw(chart, figure);
    }
    return false;
  }, card.querySelector("[data-offline]"));
  if (!leaving) location.reload();
}

const card = document.querySelector("[data-progress]");
if (card) follow(card);
