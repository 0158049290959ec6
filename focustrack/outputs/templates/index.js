// Sorting, filtering and search. The choices live in the address, so they outlast a reload while the batch runs.
const RELOAD_MS = 4000;
const form = document.querySelector("form"), body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th[data-key]")], rows = [...body.rows];
const collator = new Intl.Collator(undefined, { numeric: true });
const folded = (text) => text.normalize("NFC").toLowerCase();
const choices = new URLSearchParams(location.hash.slice(1));
let touched = performance.now();

function choose(changes) {
  for (const [name, value] of Object.entries(changes)) choices.set(name, value);
  history.replaceState(null, "", `#${choices}`);
}

function filter() {
  const words = folded(form.search.value).split(/\s+/), verdict = form.verdict.value;
  for (const row of rows) {
    const text = folded(`${row.querySelector(".file").textContent} ${row.dataset.start}`);
    row.hidden = !((!verdict || row.dataset.verdict === verdict) && words.every((word) => text.includes(word)));
  }
  form.count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function sort() {
  const key = choices.get("sort") ?? "rank", way = choices.get("way") === "descending" ? "descending" : "ascending";
  const compare = ["file", "start"].includes(key) ? collator.compare : (a, b) => a - b;
  for (const heading of headings) heading.ariaSort = heading.dataset.key === key ? way : null;
  if (choices.has("sort")) body.append(...[...rows].sort((a, b) => (way === "ascending" ? 1 : -1) * compare(a.dataset[key], b.dataset[key])));
}

for (const heading of headings) {
  const button = Object.assign(document.createElement("button"), { textContent: heading.textContent });
  heading.replaceChildren(button);
  heading.onclick = () => {
    const opposite = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
    choose({ sort: heading.dataset.key, way: opposite ?? heading.dataset.first ?? "ascending" });
    sort();
  };
}
form.oninput = () => { choose({ search: form.search.value, verdict: form.verdict.value }); filter(); };
form.onsubmit = (event) => event.preventDefault();
form.search.value = choices.get("search") ?? "";
form.verdict.value = choices.get("verdict") ?? "";
form.hidden = false;
sort();
filter();

if (document.getElementById("running")) {
  for (const kind of ["keydown", "pointerdown", "scroll"]) addEventListener(kind, () => { touched = performance.now(); });
  setInterval(() => { if (performance.now() - touched > RELOAD_MS) location.reload(); }, 500);
}
