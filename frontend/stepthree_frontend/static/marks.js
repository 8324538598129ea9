// Each value of a decision or an outcome is marked yes, no or leave out.

import { say } from "./server.js";

export const BLANK = "(blank)";

const fieldsOf = ({ dataset }) => ({ Yes: dataset.picker, No: dataset.no, "Leave out": `${dataset.needs}.left_out` });

/** Once any value is a no, those in neither list are left out. A blank is left out unless it is marked. */
export function markRows(picker, values, chosen, blanks, wordsFor) {
  const fields = fieldsOf(picker);
  const marked = new Map(chosen.map(([field, value]) => [value, field]));
  const hasNo = chosen.some(([field]) => field === fields.No);
  return [...new Set([...values, ...(blanks ? [BLANK] : [])])].map((value, place) => {
    const mark = marked.get(value) ?? (hasNo || value === BLANK ? fields["Leave out"] : null);
    const row = Object.assign(document.createElement("div"), { className: "mark", role: "radiogroup", ariaLabel: value });
    row.append(value === BLANK ? wordsFor(value, blanks) : wordsFor(value));
    for (const [text, field] of Object.entries(fields)) {
      const name = `mark.${fields.Yes}.${place}`;
      const input = Object.assign(document.createElement("input"), { type: "radio", name, value, checked: field === mark });
      input.dataset.means = field;
      const label = Object.assign(document.createElement("label"), { className: "tick" });
      label.append(input, text);
      row.append(label);
    }
    return row;
  });
}

const saysSomething = ({ value, dataset }) => value !== BLANK || !dataset.means.endsWith(".left_out");

/** No value may drop out of the analysis only because it was overlooked. */
export function applyRule(picker) {
  const radios = [...picker.querySelectorAll("[data-means]")];
  const strict = radios.some((radio) => radio.checked && radio.dataset.means !== picker.dataset.picker && saysSomething(radio));
  for (const radio of radios) radio.required = strict && !picker.hidden;
  const lenient = "Mark those that mean yes. The rest count as no, unless you mark them: leave out a value such as Withdrawn.";
  say(picker.querySelector("[data-rule]"), strict ? "Mark every value. Rows that are neither yes nor no are left out, and counted." : lenient);
}

/** The radio buttons of one value share a name, and the server wants a list for each mark. */
export function addMarks(form, data) {
  for (const radio of form.querySelectorAll("[data-means]:checked")) {
    data.delete(radio.name);
    if (saysSomething(radio)) data.append(radio.dataset.means, radio.value);
  }
}
