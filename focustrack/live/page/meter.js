// The meter, its box on the picture, and the strip of the last seconds.
const TRACE_SECONDS = 10, TRACE_GAP_SECONDS = 0.6;
const STATES = {
  shallow: ["Part of the picture is in focus", "good"],
  deep: ["Everything is in focus", "good"],
  soft: ["Nothing is in focus", "bad"],
  blank: ["Too little detail to tell", "dim"],
};
const LOCKS = { eyes: "Locked to a face: its eyes", subject: "Locked to a subject", nothing: "Locked: subject not in sight" };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
let trace = [];

// From 0 to 1, and one half at the blur that counts as soft.
const sharpness = (blur, softAbove) => (blur == null ? 0 : 1 / (1 + (blur / softAbove) ** 2));

function showMeter(status, live) {
  const { follows, blur, peak, box } = live ? status.meter : {};
  const lock = live ? status.lock : null, level = sharpness(blur, status.soft_above);
  const [words, tone] = live ? STATES[status.state] : ["Not live", "dim"];
  write("metering", !live ? "No reading" : lock ? LOCKS[lock.on] : follows === "eyes" ? "Eyes of the main face" : "Sharpest part");
  write("blur", blur?.toFixed(1) ?? "–");
  write("best", peak == null ? "" : `peak ${peak.toFixed(1)}`);
  write("state", words);
  write("warning", lock?.soft ? "The locked subject is soft" : lock?.on === "nothing" ? "The locked subject is not in sight" : "");
  $("state").style.color = colour(tone);
  $("meter").setAttribute("aria-valuenow", Math.round(100 * level));
  $("level").style.width = `${100 * level}%`;
  $("level").style.background = colour(lock?.soft || level <= 0.5 ? "bad" : level <= 0.65 ? "warn" : "good");
  $("peak").hidden = peak == null;
  $("peak").style.left = `${100 * sharpness(peak, status.soft_above)}%`;
  $("lockbox").hidden = !box;
  if (!box) return;
  const [left, top, width, height] = box.map((value, i) => `${(100 * value) / status.size[i % 2]}%`);
  Object.assign($("lockbox").style, { left, top, width, height });
  $("lockbox").className = lock?.soft ? "soft" : !lock || lock.on === "nothing" ? "unheld" : "";
}

function showTrace({ trace: fresh = [], now, soft_above: softAbove }) {
  trace = [...trace, ...fresh].filter(([at]) => at > now - TRACE_SECONDS);
  const canvas = $("trace"), pen = canvas.getContext("2d");
  const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
  const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
  if (!softAbove) return;
  pen.fillStyle = colour("line");
  for (let second = 0; second < TRACE_SECONDS; second++) pen.fillRect((width * second) / TRACE_SECONDS, 0, 1, height);
  pen.fillStyle = "#ff5c4d1c";
  pen.fillRect(0, height / 2, width, height / 2);
  pen.fillStyle = colour("dim");
  pen.font = `${11 * devicePixelRatio}px system-ui, sans-serif`;
  pen.fillText("sharp", 6, 12 * devicePixelRatio);
  pen.fillText(`soft: over ${softAbove.toFixed(1)} px`, 6, height - 5 * devicePixelRatio);
  pen.strokeStyle = colour("good");
  pen.lineWidth = 1.5 * devicePixelRatio;
  pen.beginPath();
  let last = -Infinity;
  for (const [at, blur] of trace.filter(([, value]) => value != null)) {
    const point = [width * (1 - (now - at) / TRACE_SECONDS), 1 + (height - 2) * (1 - sharpness(blur, softAbove))];
    if (at - last > TRACE_GAP_SECONDS) pen.moveTo(...point); else pen.lineTo(...point);
    last = at;
  }
  pen.stroke();
}
