// Keeps a form on the server as it is typed. What the server has not taken yet waits in this tab.

import { SIGNED_OUT, ask, say } from "./server.js";

const PAUSE = 400;
const RETRY = 5000;

const form = document.querySelector("[data-draft]");
const notice = document.querySelector("[data-unkept]");
const { draft, draftPage } = form.dataset;
const unsent = `${document.body.dataset.user} ${draft}`;
let sending = Promise.resolve();
let timer;

/** Resolves once the server has the latest, or has failed to take it. One request at a time keeps the order. */
function flush() {
  clearTimeout(timer);
  sending = sending.then(async () => {
    const typed = sessionStorage.getItem(unsent);
    if (typed === null) return;
    try {
      // A request that is kept alive outlasts the page, but may not be large.
      await ask(draft, { method: "POST", body: new URLSearchParams(typed), keepalive: typed.length < 60_000 });
      if (sessionStorage.getItem(unsent) === typed) sessionStorage.removeItem(unsent);
      say(notice, "");
    } catch (error) {
      say(notice, `${error.message === SIGNED_OUT ? "You have been signed out. Reload this page to sign in again." : error.message} What you typed is kept in this tab meanwhile.`);
      timer = setTimeout(flush, RETRY);
    }
  });
  return sending;
}

function remember() {
  const pairs = [...new FormData(form)].filter(([, value]) => typeof value === "string");
  sessionStorage.setItem(unsent, new URLSearchParams(pairs));
  // From here on a reload must show the draft, and not whatever first filled the form.
  if (location.pathname + location.search !== draftPage) history.replaceState(null, "", draftPage);
}

function noteChange({ target }) {
  if (target.type === "file") return;
  remember();
  clearTimeout(timer);
  timer = setTimeout(flush, PAUSE);
}

form.addEventListener("input", noteChange);
// On the document, so that the page's own script has first brought the form up to date.
document.addEventListener("change", (event) => form.contains(event.target) && noteChange(event));
document.addEventListener("visibilitychange", flush);

/** A draft that arrived after its form had been sent or discarded would bring it back. */
function settleFirst(sender, prepare) {
  let isSettled = false;
  sender?.addEventListener("submit", async (event) => {
    if (isSettled) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    prepare?.();
    await flush();
    // A form takes no request to submit while its own event is still under way.
    await new Promise((resume) => setTimeout(resume));
    isSettled = true;
    sender.requestSubmit(event.submitter);
    isSettled = false;
  });
}

settleFirst(form);
settleFirst(document.querySelector("[data-discard]"), () => sessionStorage.removeItem(unsent));

// The draft may have changed on another page since the browser put this one aside.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

if (sessionStorage.getItem(unsent) !== null && location.pathname === new URL(draftPage, location).pathname) {
  form.inert = true;
  await flush();
  if (sessionStorage.getItem(unsent) === null) location.reload();
  else form.inert = false;
}
