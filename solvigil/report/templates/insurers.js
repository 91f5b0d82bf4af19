// Insurers' pages. Those not shown at first are compressed, and unfolded when somebody asks for one.
const pages = document.getElementById("insurers");
let unfolding = null;

function foldedPages() {
  if (!unfolding) {
    const bytes = Uint8Array.from(atob(document.getElementById("folded").textContent), (letter) => letter.charCodeAt(0));
    unfolding = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }
  return unfolding;
}

function addPage(markup) {
  const section = document.createRange().createContextualFragment(markup).firstElementChild;
  const follows = (other) => Number(other.dataset.place) > Number(section.dataset.place);
  pages.insertBefore(section, follows(pages.lastElementChild) ? [...pages.children].find(follows) : null);
  expectCharts(section);
  watchTables(section);
}

async function openPages(ids) {
  const folded = await foldedPages();
  for (const id of ids ?? Object.keys(folded)) {
    if (folded[id] && !document.getElementById(id)) addPage(folded[id]);
  }
}

// Focus follows the reader. Each entry of the browser's history remembers the link by which it was left.
const followed = [];

async function arrive() {
  const id = location.hash.slice(1), left = followed[history.state?.left];
  if (id.startsWith("insurer-") && !document.getElementById(id)) await openPages([id]);
  if (left?.isConnected) {
    left.focus();
  } else if (id.startsWith("insurer-")) {
    document.getElementById(id)?.focus({ preventScroll: true });
    document.getElementById(id)?.scrollIntoView();
  }
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link?.matches(".back") && followed.length) {
    event.preventDefault();
    history.back();
  } else if (link?.hash.startsWith("#insurer-") && link.hash !== location.hash) {
    history.replaceState({ left: followed.push(link) - 1 }, "");
  }
});
document.getElementById("all-pages")?.addEventListener("click", () => openPages());
addEventListener("hashchange", arrive);
arrive();
