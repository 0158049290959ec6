// Keeps a page's picture current, and knows when it is not.
const SILENCE_MS = 1200, GIVE_UP_MS = 4000, RETRY_MS = 400;
const LOST = {
  silent: "focustrack does not answer. It may be suspended, or the network is down.",
  closed: "focustrack has stopped, or cannot be reached.",
  refused: "focustrack has started again with a new address. Open the one in its terminal.",
};

// Why the picture is not live, or nothing if it is.
function outage({ signal, problem }) {
  return {
    ended: problem || "The clip has ended.",
    reconnecting: `No signal, reconnecting: ${problem}`,
    stalled: "Waiting for a picture from the source.",
  }[signal];
}

// Calls `show(status)` with each picture, and `lose(why)` when focustrack falls silent.
async function watch(image, show, lose) {
  let shown = -1, after = 0, silence, decoded = Promise.resolve();
  const expect = () => {
    clearTimeout(silence);
    silence = setTimeout(() => lose(LOST.silent), SILENCE_MS);
  };
  expect();
  for (;;) {
    try {
      const { status, picture } = await next(shown, after);
      expect();
      shown = status.picture ?? -1;
      after = status.trace.at(-1)?.[0] ?? after;
      await decoded; // the next picture is fetched while this one is decoded
      decoded = put(image, picture).then(() => show(status));
      // A tab in the background leaves the browser's few connections to the others.
      if (document.hidden) await pause(RETRY_MS);
    } catch (error) {
      clearTimeout(silence);
      shown = -1;
      lose(LOST[error.cause] ?? (error.name === "TimeoutError" ? LOST.silent : LOST.closed));
      await pause(RETRY_MS);
    }
  }
}

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function next(shown, after) {
  const asked = performance.now();
  const response = await fetch(`next${location.search}&shown=${shown}&after=${after}`, { signal: AbortSignal.timeout(GIVE_UP_MS) });
  if (!response.ok) throw new Error(response.statusText, { cause: response.status === 403 ? "refused" : "closed" });
  const body = await response.arrayBuffer(), length = Number(response.headers.get("X-Status-Length"));
  if (performance.now() - asked > SILENCE_MS) throw new Error("too old to show as live", { cause: "silent" });
  return { status: JSON.parse(new TextDecoder().decode(body.slice(0, length))), picture: body.slice(length) };
}

async function put(image, picture) {
  if (!picture.byteLength) return;
  const old = image.src;
  await new Promise((resolve) => {
    image.onload = image.onerror = resolve;
    image.src = URL.createObjectURL(new Blob([picture], { type: "image/jpeg" }));
  });
  URL.revokeObjectURL(old);
}

// Greys the picture and says why, or with no reason clears that.
function markNotLive(why = "") {
  const banner = document.getElementById("outage"), text = why && `Not live. ${why}`;
  document.body.classList.toggle("not-live", Boolean(why));
  banner.hidden = !why;
  if (banner.textContent !== text) banner.textContent = text;
}
