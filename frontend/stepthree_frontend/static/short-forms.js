// A form of a line or two has no draft on the server. What is typed in it waits in this tab until it is sent.

const SENT = "form sent";
const FIELDS = "form[method=post]:not([data-draft]) :is([type=text], [type=email]):not([autocomplete=off], [autocomplete=one-time-code])";

const { user } = document.body.dataset;
const keyOf = (field) => `${user} ${field.form.getAttribute("action")} ${field.name}`;
const sent = JSON.parse(sessionStorage.getItem(SENT)) ?? [];
sessionStorage.removeItem(SENT);

// A form that led to the sign-in page was not taken, so its words stay.
if (user) {
  for (const key of sent) sessionStorage.removeItem(key);
  const fields = [...document.querySelectorAll(FIELDS)];
  for (const field of fields) {
    field.value = sessionStorage.getItem(keyOf(field)) ?? field.value;
    field.addEventListener("input", () => sessionStorage.setItem(keyOf(field), field.value));
  }
  document.addEventListener("submit", ({ target }) => {
    const own = fields.filter((field) => field.form === target);
    if (own.length) sessionStorage.setItem(SENT, JSON.stringify(own.map(keyOf)));
  });
}
