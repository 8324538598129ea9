// Talking to this server from a page.

export const OFFLINE = "The server is not answering. Check that it is running, and your connection to it.";
export const SIGNED_OUT = "You have been signed out. Sign in again in another tab, then try once more here.";

export async function ask(url, options = {}) {
  let response;
  try {
    response = await fetch(url, { ...options, redirect: "manual", headers: { Accept: "application/json" } });
  } catch (error) {
    throw error.name === "AbortError" ? error : new Error(OFFLINE);
  }
  if (response.type === "opaqueredirect") throw new Error(SIGNED_OUT);
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? OFFLINE);
  return response.json();
}

/** Calls `step` until it returns something, more slowly as time goes by. Failures are shown in `notice`. */
export async function poll(step, notice) {
  for (let pause = 150; ; pause = Math.min(pause * 1.3, 1000)) {
    try {
      const result = await step();
      say(notice, "");
      if (result) return result;
    } catch (error) {
      say(notice, `${error.message} This page keeps trying.`);
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

export function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
  notice.hidden = !text;
}

/** Resolves once a worker has read the table, or failed to. */
export function whenRead(dataset, notice, onWorkers) {
  return poll(async () => {
    const reading = await ask(`${dataset}/state`);
    onWorkers(reading.workers);
    return reading.state !== "reading" && reading;
  }, notice);
}
