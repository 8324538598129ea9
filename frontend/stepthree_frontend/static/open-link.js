// A link's secret is in its fragment, which is never sent. Posted during loading, it leaves no trace in the tab's history.

const form = document.querySelector("[data-open-link]");
if (location.hash) {
  form.elements.token.value = location.hash;
  form.hidden = true;
  form.submit();
}
