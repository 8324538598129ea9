// Uploads a table to a case, creating the case first where the form is for a new one.

import { ask } from "./server.js";
import { Upload } from "./upload.js";

const form = document.querySelector("[data-new-table]");
const namesake = form?.querySelector("[data-namesake]");

/** Resolves to whether the user is only now being told of a case that has the typed name. */
async function pointOutNamesake() {
  const name = form.elements.name.value;
  const { url } = await ask(`/namesake?${new URLSearchParams({ name })}`).catch(() => ({}));
  if (name !== form.elements.name.value || form.dataset.case) return false;
  const isNews = url && namesake.hidden;
  namesake.hidden = !url;
  if (url) namesake.querySelector("a").href = url;
  return isNews;
}

if (namesake) {
  let timer;
  form.elements.name.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(pointOutNamesake, 300);
  });
  if (form.elements.name.value) pointOutNamesake();
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const upload = new Upload(form.querySelector("[data-upload]"));
  await upload.attempt(async () => {
    if (!form.dataset.case) {
      if (await pointOutNamesake()) return;
      // Remembered, so that trying another file makes no second case.
      const body = new URLSearchParams(new FormData(form));
      form.dataset.case = (await ask("/cases", { method: "POST", body })).url;
      form.elements.name.readOnly = true;
    }
    location.assign(upload.file ? (await upload.send(form.dataset.case)).url : form.dataset.case);
  });
  form.ariaBusy = null;
});
