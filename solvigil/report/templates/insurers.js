// A page for each insurer. Everything is added as text, never as markup.
const PAGES_AT_FIRST = 60;

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

const figure = (value, digits = 0, unit = "") => (value === null || value === undefined ? "–"
  : value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).replace("-", "−") + unit);

const table = (titles, rows) => make("table", "compact",
  make("thead", "", make("tr", "", titles.map((title, index) => make("th", index ? "n" : "", title)))),
  make("tbody", "", rows.map(([name, ...cells]) => make("tr", "", make("td", "", name), cells.map((cell) => make("td", "n", cell))))));

function cells(source) {
  let place = "";
  return source.split("; ").map((cell) => {
    const cut = cell.lastIndexOf("!") + 1, repeated = cell.slice(0, cut) === place;
    place = cell.slice(0, cut);
    return repeated ? cell.slice(cut) : cell;
  }).join(", ");
}

function headroom(value, sound, short) {
  if (value === undefined) return null;
  return value >= 0 ? `${sound} ${figure(value, 1, "%")}` : `${short} ${figure(-value, 1, "%")}`;
}

function sentences(insurer) {
  const [ahead] = insurer.forecast, [peers] = insurer.peers;
  const room = known([headroom(insurer.claims_headroom, "a year's claims rise by", "a year's claims fall by"),
    headroom(insurer.asset_headroom, "assets fall by", "assets rise by")]);
  const isShort = (insurer.asset_headroom ?? insurer.claims_headroom) < 0;
  return [
    insurer.override_status && ["Override", `${insurer.override_status}, by ${insurer.override_owner}, until ${insurer.override_expires}: ${insurer.override_reason}`],
    insurer.figures_period && ["Figures", (insurer.figures_age ? `The oldest behind the score are for ${insurer.figures_period}.` : `All for ${insurer.figures_period}.`)
      + (insurer.is_awaited ? " This quarter's return is awaited." : "")],
    insurer.shortfall > 0 && ["Shortfall", `It needs ${figure(insurer.shortfall)} (${data.currency}) to reach the minimum.`],
    room.length && ["Headroom", `It ${isShort ? "regains" : "reaches"} the minimum if ${room.join(", or ")}.`],
    ahead && ["Forecast", `${figure(ahead.predicted, 0, "%")} in ${ahead.target}` + (ahead.low === null ? ", with too little history for an interval."
      : ` (80% interval ${figure(ahead.low)} to ${figure(ahead.high, 0, "%")}), and the chance of being under the minimum is ${ahead.chance}. Drivers: ${ahead.drivers}.`)],
    peers && ["Peers", (peers.group ? `Group ${peers.group}: ` : "") + `${peers.label}.` + (peers.nearest_peers ? ` Nearest: ${peers.nearest_peers}.` : "")],
  ].filter(Boolean).map(([title, text]) => make("p", "", make("b", "", `${title}. `), text));
}

function pillars(insurer) {
  return data.pillars.flatMap(([name, weight], index) => {
    const found = insurer.signals.find((each) => each.pillar === name);
    if (!found) return [];
    const title = found.size ? `${name}: ${found.signal.replaceAll("_", " ")}` : name;
    const place = found.position ? `${found.position} of ${found.size}` : "–";
    return [[title, place, figure(insurer.points[index], 1), figure(weight)]];
  });
}

function page(insurer) {
  const tile = (value, title, tone = "") => make("div", tone, make("b", "", value), title);
  const charts = data.charted.map(({ label }, ratio) => {
    const chart = make("div", "chart");
    Object.assign(chart.dataset, { chart: "history", rank: insurer.rank, ratio });
    return known(insurer.series[ratio]).length > 0 && make("figure", "", make("figcaption", "", label, make("small", "", " (market median in grey)")), chart);
  });
  const ratios = data.tabled.map(({ ratio, label, median: typical }, index) => [
    label + (ratio === "solvency_ratio" && data.regime.proxy ? " (proxy)" : ""),
    make("span", insurer.failed.includes(ratio) ? "outside" : "", figure(insurer.ratios[index], 1)), figure(typical, 1)]);
  const section = make("section", "page insurer",
    make("h2", "", insurer.insurer),
    make("div", "counts", tile(insurer.status, "Status", insurer.status), tile(figure(insurer.rank), "Rank"),
      tile(figure(insurer.previous_rank), "Previous rank"), tile(figure(insurer.score, 1), "Score"),
      tile(figure(insurer.confidence && 100 * insurer.confidence, 0, "%"), "Confidence"), tile(figure(insurer.market_share, 1, "%"), "Market share"),
      tile(figure(insurer.quarters_listed), "Quarters listed")),
    make("ol", "", insurer.reasons.map(({ reason, source }) => make("li", "", `${reason}. `, make("small", "", cells(source))))),
    sentences(insurer),
    make("div", "pair", charts),
    insurer.status !== "exited" && make("div", "pair",
      table(["Latest figures, % (▲ fails a test)", "Insurer", "Median"], ratios),
      make("div", "", table(["Pillar", "Position", "Points", "Weight"], pillars(insurer)),
        insurer.open > 0 && make("p", "note", make("b", "", `Open queries: ${insurer.open}. `),
          insurer.queries.slice(0, 3).map((query) => `${query.period}, ${(query.line ?? "total").replaceAll("_", " ")}: ${query.message} `)))));
  return Object.assign(section, { id: `insurer-${insurer.rank}` });
}

function openPage(insurer) {
  const present = document.getElementById(`insurer-${insurer.rank}`);
  if (present) return present;
  const pages = document.getElementById("insurers"), section = page(insurer);
  const rankOf = (element) => Number(element.id.split("-")[1]);
  const next = rankOf(pages.lastElementChild) > insurer.rank ? [...pages.children].find((other) => rankOf(other) > insurer.rank) : null;
  pages.insertBefore(section, next);
  expectCharts(section);
  return section;
}

function follow() {
  const insurer = data.insurers[Number(location.hash.match(/^#insurer-(\d+)$/)?.[1]) - 1];
  if (insurer) openPage(insurer).scrollIntoView();
}

const trading = data.insurers.filter((insurer) => insurer.status !== "exited");
(trading.length <= PAGES_AT_FIRST ? trading : trading.filter((insurer) => ["act", "silent", "watch"].includes(insurer.status)).slice(0, PAGES_AT_FIRST)).forEach(openPage);
document.getElementById("all-pages").addEventListener("click", () => data.insurers.forEach(openPage));
addEventListener("hashchange", follow);
follow();
