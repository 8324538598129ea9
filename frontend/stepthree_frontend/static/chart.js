// Draws a figure that the server has built.

const CONFIG = { displayModeBar: false, responsive: true, showTips: false };

export function draw(element, figure, size = {}) {
  // plotly.js writes into what it is given, and a figure may be drawn again later.
  const { data, layout } = structuredClone(figure);
  if (innerWidth < 480) layout.font.size = 10;
  return Plotly.react(element, data, { ...layout, ...size }, CONFIG);
}

export function embedded(id) {
  return JSON.parse(document.getElementById(id).textContent);
}
