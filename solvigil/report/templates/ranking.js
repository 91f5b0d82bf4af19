// Sorting and searching. Only the first rows are laid out, which keeps a large market quick.
const ROWS_AT_FIRST = 250;
const ranks = document.getElementById("ranks"), more = document.getElementById("more");
const search = document.getElementById("search"), wanted = document.getElementById("status");
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const wordsOf = (row) => fold([...row.querySelectorAll("td:not(.n)")].map((cell) => cell.textContent).join(" "));
const rows = [...ranks.tBodies[0].rows].map((row) => ({ row, text: wordsOf(row) }));
let rowLimit = ROWS_AT_FIRST;

// This line prints too, so that nobody takes a filtered page for the whole market.
function describe(found) {
  const filters = [wanted.value && `status ${wanted.value}`, search.value.trim() && `“${search.value.trim()}”`].filter(Boolean);
  const counts = `${found.toLocaleString("en")} of ${rows.length.toLocaleString("en")} insurers`;
  return filters.length ? `Filtered by ${filters.join(" and ")}: ${counts}.` : "";
}

function showRows() {
  const words = fold(search.value).split(/\s+/);
  const found = rows.filter(({ row, text }) => (
    words.every((word) => text.includes(word)) && [row.dataset.status, ""].includes(wanted.value)));
  ranks.tBodies[0].replaceChildren(...found.slice(0, rowLimit).map(({ row }) => row));
  document.getElementById("found").textContent = describe(found.length);
  more.hidden = found.length <= rowLimit;
}

function sortKey(cell) {
  if ("order" in cell.dataset) return parseFloat(cell.dataset.order);
  return cell.matches(".n") ? parseFloat(cell.textContent.replaceAll(",", "").replace("−", "-")) : cell.textContent;
}

function sortBy(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1, collator = new Intl.Collator("en", { numeric: true });
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  for (const each of rows) each.key = sortKey(each.row.cells[heading.cellIndex]);
  // Undefined figures go last either way.
  rows.sort((a, b) => (typeof a.key === "number"
    ? Number.isNaN(a.key) - Number.isNaN(b.key) || sign * (a.key - b.key)
    : sign * collator.compare(a.key, b.key)));
  showRows();
}

function showAll() {
  rowLimit = Infinity;
  showRows();
}

for (const button of ranks.tHead.querySelectorAll("button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const count of document.querySelectorAll(".tally [data-status]")) {
  count.addEventListener("click", () => {
    [wanted.value, search.value] = [count.dataset.status, ""];
    showRows();
  });
}
[search, wanted].forEach((control) => control.addEventListener("input", showRows));
more.addEventListener("click", showAll);
addEventListener("beforeprint", showAll);
showRows();
