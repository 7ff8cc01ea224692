const select = (selector) => document.querySelector(selector);
const selectAll = (selector) => [...document.querySelectorAll(selector)];
const wordsOf = (text) => text.toLowerCase().split(/[\s,]+/).filter(Boolean);

const body = select("#summary tbody");
const results = [...body.rows].map((row) => {
  const [file, ...cells] = [...row.querySelectorAll("td:not(.why)")].map((cell) => cell.textContent);
  return {
    row,
    card: document.getElementById(row.querySelector("a").hash.slice(1)),
    name: `${file} ${row.dataset.path}`.toLowerCase(),
    words: wordsOf([row.dataset.status, ...cells].join(" ")),
  };
});

// Filtering. A name matches anywhere, but a result only from the start of a word.
const search = select("#filter");
const tiles = selectAll(".counts button");
const resultWords = new Set([
  ...["passed", "failed", "representative", "homogeneous"],
  ...tiles.map((tile) => tile.dataset.verdict),
]);
let verdict = null;

function matches({ name, words }, term) {
  if (resultWords.has(term)) return words.includes(term);
  return name.includes(term) || words.some((word) => word.startsWith(term));
}

function filter() {
  const terms = wordsOf(search.value);
  let shown = 0;
  for (const result of results) {
    const wanted =
      (!verdict || [result.row.dataset.verdict, result.row.dataset.status].includes(verdict)) &&
      terms.every((term) => matches(result, term));
    result.row.hidden = !wanted;
    result.card.hidden = !wanted;
    shown += wanted;
  }
  const conditions = [verdict, search.value.trim()].filter(Boolean).map((text) => `“${text}”`);
  const total = results.length.toLocaleString("en");
  select("#clear").hidden = conditions.length === 0;
  select("#shown").classList.toggle("filtered", conditions.length > 0);
  select("#shown").textContent = conditions.length
    ? `Filtered by ${conditions.join(" and ")}: ${shown.toLocaleString("en")} of ${total} shown.`
    : `${total} of ${total} shown.`;
}

function chooseVerdict(chosen) {
  verdict = chosen;
  for (const tile of tiles) tile.setAttribute("aria-pressed", tile.dataset.verdict === verdict);
  filter();
}

search.addEventListener("input", filter);
for (const tile of tiles) {
  const own = tile.dataset.verdict;
  tile.addEventListener("click", () => chooseVerdict(verdict === own ? null : own));
}
// The link to the worst must work even when a filter hides it.
for (const clearing of selectAll("#clear, #worst a")) {
  clearing.addEventListener("click", () => {
    search.value = "";
    chooseVerdict(null);
  });
}
// After Back, the browser refills the box only once the page has loaded.
addEventListener("pageshow", () => setTimeout(filter));
filter();

// Sorting.
const headers = selectAll("#summary th:has(button)");
const collator = new Intl.Collator("en", { numeric: true });
const METRES = { nm: 1e-9, µm: 1e-6, mm: 1e-3 };

function quantity(text) {
  const digits = text.replace(/^\S+: /, "").replaceAll(",", ""); // without a phase's name
  const number = digits.match(/-?\d[\d.]*(e[+-]?\d+)?/)?.[0] ?? -Infinity;
  return Number(number) * (METRES[text.match(/ ([nµm]m)\b/)?.[1]] ?? 1);
}

headers.forEach((header, column) => {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = results.map(({ row }) => {
      const text = row.cells[column].textContent;
      return { row, text, value: column > 1 ? quantity(text) : 0 };
    });
    keyed.sort((a, b) => sign * (a.value - b.value || collator.compare(a.text, b.text)));
    body.append(...keyed.map(({ row }) => row));
  });
});

// Enlarging.
const dialog = select("dialog");
select("body").addEventListener("click", ({ target }) => {
  if (target === dialog) dialog.close();
  const figure = target.closest(".figures .picture")?.closest("figure");
  if (!figure) return;
  const copy = figure.cloneNode(true);
  copy.querySelector("button").inert = true;
  select("#enlarged").replaceChildren(copy);
  select("#zoom").checked = false;
  select("#outlines").parentElement.hidden = !copy.querySelector("svg");
  dialog.showModal();
  showFirstRegion();
});
select("#zoom").addEventListener("change", showFirstRegion);

function showFirstRegion() {
  select("#enlarged .picture b")?.scrollIntoView({ block: "center", inline: "center" });
}
