// The place that the pointer or the arrow keys aim at. It steers the zoom, which is this page's alone and never recorded.
const STEP = 0.02, LARGE_STEP = 0.1;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let aim = [0.5, 0.5], zoom = 1;

// The zoom is about the aim, so that is the same share of the picture as of the glass.
function aimAt(shares) {
  aim = shares.map((share) => Math.min(1, Math.max(0, share)));
  const [left, top] = aim.map((share) => `${100 * share}%`);
  Object.assign($("cross").style, { left, top });
  $("zoomed").style.transformOrigin = `${left} ${top}`;
}

function pointedAt(element, event) {
  const box = element.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
}

function steer(event) {
  const step = event.shiftKey ? LARGE_STEP : STEP / zoom;
  $("glass").focus({ focusVisible: true });
  aimAt(aim.map((share, i) => share + step * ARROWS[event.key][i]));
}

function zoomOn() {
  zoom = zoom === 4 ? 1 : zoom * 2;
  $("zoomed").style.transform = `scale(${zoom})`;
  $("zoom").firstChild.textContent = `Zoom ${zoom}×`;
  $("zoom").setAttribute("aria-pressed", zoom > 1);
  $("glass").style.touchAction = zoom > 1 ? "none" : "auto";
}
