// Sorting and searching. Only the first rows are laid out, which keeps a large market quick.
const ROWS_AT_FIRST = 250;
const ranks = document.getElementById("ranks"), more = document.getElementById("more");
const search = document.getElementById("search"), wanted = document.getElementById("status");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...ranks.tBodies[0].rows].map((row) => ({ row, text: fold(row.textContent) }));
let rowLimit = ROWS_AT_FIRST;

function showRows() {
  const words = fold(search.value.trim());
  const found = rows.filter(({ row, text }) => text.includes(words) && [row.dataset.status, ""].includes(wanted.value));
  ranks.tBodies[0].replaceChildren(...found.slice(0, rowLimit).map(({ row }) => row));
  document.getElementById("found").textContent = `${figure(found.length)} of ${figure(rows.length)}`;
  more.hidden = found.length <= rowLimit;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1, column = heading.cellIndex, collator = new Intl.Collator();
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const numeric = heading.classList.contains("n");
  for (const each of rows) {
    const text = each.row.cells[column].textContent;
    each.key = numeric ? parseFloat(text.replaceAll(",", "").replace("−", "-")) : text;
  }
  // Undefined figures go last either way.
  rows.sort((a, b) => (numeric ? Number.isNaN(a.key) - Number.isNaN(b.key) || sign * (a.key - b.key) : sign * collator.compare(a.key, b.key)));
  showRows();
}

function showAll() {
  rowLimit = Infinity;
  showRows();
}

for (const title of ranks.tHead.querySelectorAll("span")) {
  title.addEventListener("click", () => sortBy(title.parentElement));
  title.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(title.parentElement));
}
[search, wanted].forEach((control) => control.addEventListener("input", showRows));
more.addEventListener("click", showAll);
addEventListener("beforeprint", showAll);
showRows();
