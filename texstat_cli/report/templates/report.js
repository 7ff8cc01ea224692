const body = document.querySelector("#summary tbody");
const rows = [...body.rows].map((row) => ({
  row,
  card: document.querySelector(row.querySelector("a").getAttribute("href")),
  text: [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase(),
}));
const search = document.querySelector("#filter");
const tiles = [...document.querySelectorAll(".counts button")];
let verdict = null;

function filter() {
  for (const { row, card, text } of rows) {
    const wanted = text.includes(search.value.toLowerCase()) && (!verdict || row.dataset.verdict === verdict);
    row.hidden = card.hidden = !wanted;
  }
}
search.addEventListener("input", filter);
for (const tile of tiles) {
  tile.addEventListener("click", () => {
    verdict = verdict === tile.dataset.verdict ? null : tile.dataset.verdict;
    tiles.forEach((other) => other.setAttribute("aria-pressed", other.dataset.verdict === verdict));
    filter();
  });
}

const headers = [...document.querySelectorAll("#summary th")];
const names = new Intl.Collator("en", { numeric: true });
const firstNumber = (text) => Number(text.replaceAll(",", "").match(/-?[\d.]+(e[+-]?\d+)?/)?.[0] ?? -Infinity);
headers.forEach((header, column) => {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const text = ({ row }) => row.cells[column].textContent;
    const compare = (a, b) => (column > 1 && firstNumber(text(a)) - firstNumber(text(b))) || names.compare(text(a), text(b));
    body.append(...rows.toSorted((a, b) => sign * compare(a, b)).map(({ row }) => row));
  });
});

// A printer would leave out the pictures that have not been scrolled to.
addEventListener("beforeprint", () => [...document.images].forEach((image) => (image.loading = "eager")));
