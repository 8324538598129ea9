// What every page does: copy buttons, printing, and no second submission of a form that is on its way.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const field = document.getElementById(button.dataset.copy);
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected: now copy it";
    }
  });
}

for (const field of document.querySelectorAll("[aria-invalid]")) field.closest("details")?.setAttribute("open", "");

for (const list of document.querySelectorAll("[data-submits]")) list.addEventListener("change", () => list.form.requestSubmit());

// What is folded away on the screen belongs on the paper.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  for (const part of folded) part.open = true;
  addEventListener("afterprint", () => folded.forEach((part) => (part.open = false)), { once: true });
});

// What a draft could not send stays in this tab only until its user signs out.
document.querySelector("[action='/logout']")?.addEventListener("submit", () => sessionStorage.clear());

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});

// The back button can bring a page back just as it was left.
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});
