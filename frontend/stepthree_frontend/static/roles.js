// The form of roles: shows what applies to the chosen columns, and takes a second file without leaving.

import { chosenIn, clearPicker, fillPicker, rangeOf } from "./picker.js";
import { addMarks, applyRule } from "./marks.js";
import { say, whenRead } from "./server.js";
import { Upload } from "./upload.js";

const form = document.querySelector("[data-roles]");
const field = (name) => form.elements.namedItem(name);
const profiles = new Map(JSON.parse(document.getElementById("profiles").textContent).map((column) => [column.name, column]));
const pickers = [...form.querySelectorAll("[data-picker]")];
const columnOf = (picker) => profiles.get(field(picker.dataset.needs).value);

function showWhatApplies() {
  for (const part of form.querySelectorAll("[data-needs]")) part.hidden = !field(part.dataset.needs).value;
  for (const part of form.querySelectorAll("[data-grouped-by]")) part.hidden = part.dataset.groupedBy !== field("grouped_by").value;
  field("group").required = !field("grouped_by").value;
  const ownGroups = [...form.querySelectorAll("[data-grouped-by]:not([hidden]) select")];
  const roles = ["outcome", "score", "decision", "selected_count", "id", "cluster", "date", "count", "weight"].map(field);
  const taken = [...ownGroups, ...roles].map((select) => select.value);
  for (const box of form.querySelectorAll("[name=exclude], [name=candidate_score], [name=pool]")) box.closest("label").hidden = taken.includes(box.value) && !box.checked;
  for (const picker of pickers.filter((picker) => picker.dataset.no)) applyRule(picker);
  const cutoff = field("cutoff").value.trim();
  const sign = field("lower_is_favorable").value === "True" ? "≤" : "≥";
  const score = profiles.get(field("score").value);
  let rule = "With no cutoff, a score better than the median counts as selected.";
  if (cutoff) rule = `Selected means a score ${sign} ${cutoff}.`;
  else if (field("decision").value || field("selected_count").value) rule = "Leave it empty: the decision column says who was selected.";
  say(form.querySelector("[data-cutoff-rule]"), (score?.minimum ?? null) === null ? rule : `${rule} Scores run from ${rangeOf(score)}.`);
}

/** Has the server draw the form again, with all that it holds, scrolled to one part. */
function redraw(part) {
  const button = Object.assign(document.createElement("button"), { name: "do", value: "edit", hidden: true, formNoValidate: true });
  button.formAction = `${form.getAttribute("action")}#${part}`;
  form.append(button);
  form.requestSubmit(button);
}

async function addFile(holder) {
  const upload = new Upload(holder.querySelector("[data-upload]"));
  const list = field(holder.dataset.addsTo);
  if (!upload.file) return;
  await upload.attempt(async () => {
    const { id, url } = await upload.send(form.dataset.case);
    const reading = await whenRead(url, upload.problem, (workers) => {
      upload.status.textContent = workers ? "Reading the file." : "No worker is alive, so the file is waiting to be read.";
    });
    if (reading.error) throw new Error(`${reading.error} The file is on the case's page, where you can say how to read it.`);
    list.add(new Option(upload.file.name, id, true, true));
    redraw(list.dataset.redraw);
  });
}

form.addEventListener("formdata", ({ formData }) => addMarks(form, formData));
form.addEventListener("input", showWhatApplies);
form.addEventListener("change", ({ target }) => {
  for (const picker of pickers.filter((picker) => picker.dataset.needs === target.name)) {
    clearPicker(picker);
    fillPicker(picker, columnOf(picker), []);
  }
  showWhatApplies();
  if (target.name === "scores_dataset_id") redraw(target.dataset.redraw);
  if (target.type === "file") addFile(target.closest("[data-adds-to]"));
});

for (const picker of pickers) fillPicker(picker, columnOf(picker), chosenIn(picker));
showWhatApplies();
