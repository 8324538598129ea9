// Offers a column's own values to tick or to mark, and a cut where it holds numbers.

import { BLANK, markRows } from "./marks.js";

const MOST_NUMBERS_TO_TICK = 12;

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

function counted(value, rows) {
  const words = element("span");
  const count = rows === undefined ? "" : `(${rows.toLocaleString("en-US")} ${rows === 1 ? "row" : "rows"})`;
  words.append(`${value} `, element("small", { textContent: count }));
  return words;
}

function tick(name, value, words, checked) {
  const label = element("label", { className: "tick" });
  label.append(element("input", { type: "checkbox", name, value, checked }), words);
  return label;
}

/** A range comes back as it was typed, to be changed or emptied. */
function typedRange(picker, name, value) {
  const lead = picker.dataset.no ? (name === picker.dataset.no ? "No" : "Yes") : "Range";
  const label = element("label", { className: "range" });
  label.append(lead, element("input", { type: "text", name, defaultValue: value }));
  return label;
}

/** A column's lowest and highest number, written as its cells are. */
export function rangeOf({ minimum, maximum, clock_parts: parts }) {
  const onClock = (whole) => (parts === 2 ? [whole / 60] : [whole / 3600, (whole / 60) % 60]).concat(whole % 60);
  const written = (number) => onClock(Math.abs(number)).map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
  return [minimum, maximum].map((number) => (parts ? `${number < 0 ? "-" : ""}${written(number)}` : number)).join(" to ");
}

/** The field and the value of everything that is ticked or marked. */
export function chosenIn(picker) {
  const inputs = picker.querySelectorAll(".values :is(:checked, [type=hidden])");
  return [...inputs].map((input) => [input.dataset.means ?? input.name, input.value]);
}

export function fillPicker(picker, column, chosen) {
  const numeric = column?.kind === "number";
  const common = column?.common ?? [];
  const isAmount = numeric && column.distinct > MOST_NUMBERS_TO_TICK;
  const wantsCodes = "codes" in picker.dataset;
  // A code for missing is a number at one end of the range.
  const isOffered = (value) => Number.isNaN(Number(value.replaceAll(":", ""))) || (wantsCodes && [column.minimum, column.maximum].includes(Number(value)));
  const offered = new Map(common.filter(({ value }) => !isAmount || isOffered(value)).map(({ value, rows }) => [value, rows]));
  const isRange = ([field, value]) => /^\s*(=?[<>]|[≤≥])/.test(value) && !offered.has(value) && !field.endsWith(".left_out");
  const values = [...new Set([...offered.keys(), ...chosen.filter((pair) => !isRange(pair)).map(([, value]) => value)])];
  if (numeric) values.sort((first, second) => first.localeCompare(second, "en", { numeric: true }));
  const blanks = "blanks" in picker.dataset && column?.blank;
  if (blanks && !values.includes(BLANK)) values.push(BLANK);

  const list = picker.querySelector(".values");
  const wordsFor = (value, rows = value === BLANK ? blanks || undefined : offered.get(value)) => counted(value, rows);
  if (picker.dataset.no) list.replaceChildren(...markRows(picker, values, chosen, column?.blank, wordsFor));
  else {
    const isChosen = (value) => chosen.some((pair) => pair[1] === value);
    list.replaceChildren(...values.map((value) => tick(picker.dataset.picker, value, wordsFor(value), isChosen(value))));
  }
  list.append(...chosen.filter(isRange).map(([field, value]) => typedRange(picker, field, value)));
  if (isAmount && column.minimum !== null) {
    list.prepend(element("p", { className: "hint", textContent: `Its values run from ${rangeOf(column)}.` }));
  }

  for (const cut of picker.querySelectorAll(".cut")) {
    const suits = picker.dataset.no ? isAmount : numeric && column.distinct > 2 && !wantsCodes;
    cut.hidden = !suits && !cut.querySelector("input").value;
    cut.querySelector("span").textContent = cut.dataset.lead || (offered.size ? "Or values" : "Values");
  }
  const examples = { number: "Or one value, or a range: >=40 and <65", date: "Or a cut: >=2024-01-31" };
  for (const other of picker.querySelectorAll(":scope > input")) {
    other.hidden = column?.kind !== "date" && column?.distinct <= offered.size;
    const example = (!wantsCodes && examples[column?.kind]) || "Another value";
    other.placeholder = other.dataset.lead ? `${other.dataset.lead}. ${example}` : example;
  }
}

export function clearPicker(picker) {
  for (const input of picker.querySelectorAll("input[type=text]")) input.value = "";
}
