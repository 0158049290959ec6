// The controls, and what ties the page together.
const $ = (id) => document.getElementById(id);
const all = (selector) => document.querySelectorAll(selector);
let latest = {}, live = false, failure = "";

// Only a change is written, or a screen reader would repeat it with every picture.
function write(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

async function send(changes) {
  try {
    const response = await fetch(`control${location.search}`, { method: "POST", body: JSON.stringify(changes) });
    failure = response.ok ? "" : await response.text();
  } catch {
    failure = "focustrack did not answer";
  }
}

function show(status) {
  latest = status;
  live = !outage(status);
  markNotLive(outage(status));
  write("source", status.source);
  write("notice", failure || status.notice);
  write("figures", live ? `${status.size.join("×")} · ${status.fps.toFixed(1)} fps · ${status.delay_ms?.toFixed(0) ?? "–"} ms delay` : "");
  if (status.size) document.body.style.setProperty("--aspect", status.shown_size[0] / status.shown_size[1]);
  showControls(status);
  showMeter(status, live);
  showTrace(status);
}

function lose(why) {
  live = false;
  markNotLive(why);
  all("[data-style], select, input, #unlock, #record, #snapshot").forEach((control) => { control.disabled = true; });
  write("figures", "");
  write("tally", "");
  showMeter({}, live);
  showTrace({});
}

function showControls(status) {
  const recording = status.recorded_seconds != null;
  all("[data-style], select, input, #unlock, #snapshot").forEach((control) => { control.disabled = false; });
  all("[data-style]").forEach((button) => button.setAttribute("aria-pressed", button.dataset.style === status.style));
  all("select, input").forEach((field) => { if (field !== document.activeElement) field.value = status[field.name]; });
  $("peaking").hidden = status.style !== "peaking";
  $("unlock").hidden = !status.locked;
  $("hint").hidden = status.locked;
  $("record").disabled = !live && !recording;
  $("record").setAttribute("aria-pressed", recording);
  write("recording", recording ? "Stop" : "Record");
  write("tally", recording ? `● REC ${new Date(status.recorded_seconds * 1000).toISOString().slice(11, 19)}` : "");
}

function lock() {
  if (live) send({ lock: aim });
}

// The layout changes even where a browser has no full screen, as on an iPhone.
function fillScreen(wanted) {
  document.body.classList.toggle("full", wanted);
  if (wanted) document.documentElement.requestFullscreen?.();
  else if (document.fullscreenElement) document.exitFullscreen();
}

function actionFor(event) {
  const onPicture = event.target === $("glass") || event.target === document.body;
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select, input")) return null;
  if (event.key in ARROWS) return steer;
  if (event.repeat) return null;
  if (event.key.toLowerCase() === "l" || (onPicture && ["Enter", " "].includes(event.key))) return lock;
  const button = [...all("[data-key]")].find(({ dataset }) => dataset.key === event.key.toLowerCase());
  return button && (() => button.click());
}

$("glass").onpointermove = (event) => aimAt(pointedAt($("glass"), event));
$("glass").onclick = (event) => { aimAt(pointedAt($("picture"), event)); lock(); };
$("zoom").onclick = zoomOn;
$("unlock").onclick = () => send({ lock: null });
$("record").onclick = () => send({ record: latest.recorded_seconds == null });
$("snapshot").onclick = () => send({ snapshot: true });
$("fullscreen").onclick = $("leave").onclick = () => fillScreen(!document.body.classList.contains("full"));
$("obs").href = `picture${location.search}`;
all("[data-style]").forEach((button) => { button.onclick = () => send({ style: button.dataset.style }); });
all("select, input").forEach((field) => { field.oninput = () => send({ [field.name]: field.value }); });
document.onfullscreenchange = () => document.body.classList.toggle("full", Boolean(document.fullscreenElement));
document.onkeydown = (event) => {
  const action = actionFor(event);
  if (action) { event.preventDefault(); action(event); }
};
watch($("picture"), show, lose);
