const TRACE_SECONDS = 30, PEAK_HOLD_SECONDS = 4, POLL_MS = 80;
const STATES = {
  shallow: ["Part of the picture is in focus", "good"],
  deep: ["Everything is in focus", "good"],
  soft: ["Nothing is in focus", "bad"],
  blank: ["Too little detail to tell", "dim"],
};
const $ = (id) => document.getElementById(id);
const all = (selector) => document.querySelectorAll(selector);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
let status = {}, trace = [], zoom = 1, meteredSince = 0, failure = "", pictureLost = false;

function connectPicture() {
  $("picture").src = `stream.mjpg${location.search}&at=${Date.now()}`;
}

async function send(changes) {
  try {
    const response = await fetch(`control${location.search}`, { method: "POST", body: JSON.stringify(changes) });
    failure = response.ok ? "" : await response.text();
    if (response.ok) show(await response.json());
  } catch {
    failure = "focustrack did not answer";
  }
}

async function poll() {
  try {
    const response = await fetch(`status${location.search}&after=${trace.at(-1)?.[0] ?? 0}`);
    const fresh = await response.json();
    trace = [...trace, ...fresh.trace].filter(([at]) => at > fresh.now - TRACE_SECONDS);
    if (status.unreachable) connectPicture();
    show(fresh);
  } catch {
    status.unreachable = true;
    warn("No connection to focustrack");
  }
  setTimeout(poll, status.unreachable ? 1000 : POLL_MS);
}

function warn(text) {
  $("warning").hidden = !text;
  if ($("warning").textContent !== text) $("warning").textContent = text;
}

// From 0 to 1, and one half at the blur that counts as soft.
const sharpness = (blur) => (blur == null ? 0 : 1 / (1 + (blur / status.soft_above) ** 2));

function show(fresh) {
  status = fresh;
  $("source").textContent = status.source;
  $("notice").textContent = failure || status.notice;
  if (status.signal === "reconnecting") warn(`No signal, reconnecting: ${status.problem}`);
  else if (status.signal === "ended") warn(status.problem || "The clip has ended");
  else if (pictureLost) warn("No picture: there may be too many viewers");
  else warn(status.lock?.soft ? "The locked subject is soft" : "");
  showControls();
  if (!status.size) return;
  const [width, height] = status.size;
  $("stage").style.setProperty("--aspect", (width * status.pixel_aspect) / height);
  const delay = status.delay_ms == null ? "–" : status.delay_ms.toFixed(0);
  $("figures").textContent = `${width}×${height} · ${status.fps.toFixed(1)} fps · ${delay} ms delay`;
  showMeter();
  showLock(width, height);
  drawTrace();
}

function showControls() {
  all("[data-style]").forEach((button) => button.setAttribute("aria-pressed", button.dataset.style === status.style));
  all("select, input").forEach((field) => { if (field !== document.activeElement) field.value = status[field.name]; });
  $("peaking").hidden = status.style !== "peaking";
  const recording = status.recorded_seconds != null;
  $("record").setAttribute("aria-pressed", recording);
  $("record").firstChild.textContent = recording ? "Stop" : "Record";
  $("tally").hidden = !recording;
  if (recording) $("tally").textContent = `● REC ${new Date(status.recorded_seconds * 1000).toISOString().slice(11, 19)}`;
}

function showMeter() {
  const blur = status.signal === "reconnecting" ? null : (status.lock ?? status).blur;
  const level = sharpness(blur);
  const since = Math.max(meteredSince, status.now - PEAK_HOLD_SECONDS);
  const best = Math.min(...trace.filter(([at, value]) => at > since && value != null).map(([, value]) => value));
  $("blur").textContent = blur?.toFixed(1) ?? "–";
  $("best").textContent = Number.isFinite(best) ? `peak ${best.toFixed(1)}` : "";
  $("meter").setAttribute("aria-valuenow", Math.round(100 * level));
  $("level").style.width = `${100 * level}%`;
  $("level").style.background = colour(level > 0.65 ? "good" : level > 0.5 ? "warn" : "bad");
  $("peak").style.left = `${100 * sharpness(best)}%`;
  const [words, tone] = status.signal === "reconnecting" ? ["No signal", "dim"] : STATES[status.state];
  $("state").textContent = words;
  $("state").style.color = colour(tone);
}

function showLock(width, height) {
  const lock = status.lock;
  $("lockbox").hidden = $("unlock").hidden = !lock;
  $("hint").hidden = Boolean(lock);
  $("metering").textContent = !lock ? "Sharpest part" : lock.region ? `Locked to subject ${lock.region}` : "Locked to a place";
  if (!lock) return;
  const [left, top, across, down] = lock.box.map((value, i) => `${(100 * value) / (i % 2 ? height : width)}%`);
  Object.assign($("lockbox").style, { left, top, width: across, height: down });
  $("lockbox").classList.toggle("soft", lock.soft);
}

function drawTrace() {
  const canvas = $("trace"), pen = canvas.getContext("2d");
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  pen.fillStyle = colour("line");
  for (let second = 0; second < TRACE_SECONDS; second += 5) pen.fillRect((width * second) / TRACE_SECONDS, 0, 1, height);
  pen.fillStyle = "#ff5c4d1c";
  pen.fillRect(0, height / 2, width, height / 2);
  pen.fillStyle = colour("dim");
  pen.font = `${11 * devicePixelRatio}px system-ui, sans-serif`;
  pen.fillText("sharp", 6, 12 * devicePixelRatio);
  pen.fillText(`soft: over ${status.soft_above.toFixed(1)} px`, 6, height - 5 * devicePixelRatio);
  pen.strokeStyle = colour("good");
  pen.lineWidth = 1.5 * devicePixelRatio;
  pen.beginPath();
  let last = -Infinity;
  for (const [at, blur] of trace.filter(([, value]) => value != null)) {
    const point = [width * (1 - (status.now - at) / TRACE_SECONDS), 1 + (height - 2) * (1 - sharpness(blur))];
    if (at - last > 0.6) pen.moveTo(...point); else pen.lineTo(...point);
    last = at;
  }
  pen.stroke();
}

function within(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map((share) => Math.min(1, Math.max(0, share)));
}

function lockTo(point) {
  meteredSince = status.now;
  send({ lock: point });
}

// Zoom belongs to this page alone, so it is never recorded. The pointer steers it.
$("zoom").onclick = () => {
  zoom = zoom === 4 ? 1 : zoom * 2;
  $("zoomed").style.transform = `scale(${zoom})`;
  $("zoom").firstChild.textContent = `Zoom ${zoom}×`;
  $("zoom").setAttribute("aria-pressed", zoom > 1);
  $("glass").style.touchAction = zoom > 1 ? "none" : "auto";
};
$("glass").onpointermove = (event) => {
  $("zoomed").style.transformOrigin = within($("glass"), event).map((share) => `${100 * share}%`).join(" ");
};
$("glass").onclick = (event) => lockTo(within($("picture"), event));
$("unlock").onclick = () => lockTo(null);
$("record").onclick = () => send({ record: status.recorded_seconds == null });
$("snapshot").onclick = () => send({ snapshot: true });
$("fullscreen").onclick = () => (document.fullscreenElement ? document.exitFullscreen() : $("stage").requestFullscreen?.());
$("obs").href = `picture${location.search}`;
$("picture").onload = () => { pictureLost = false; };
$("picture").onerror = () => { pictureLost = true; setTimeout(connectPicture, 1000); };
all("[data-style]").forEach((button) => { button.onclick = () => send({ style: button.dataset.style }); });
all("select, input").forEach((field) => { field.oninput = () => send({ [field.name]: field.value }); });
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const button = [...all("[data-key]")].find((candidate) => candidate.dataset.key === event.key.toLowerCase());
  if (button) { event.preventDefault(); button.click(); }
};
connectPicture();
poll();
