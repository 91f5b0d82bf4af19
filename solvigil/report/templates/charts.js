// Charts are drawn when they come into view, and all that remain just before printing.
const COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"];
const BLUE = COLOURS[0], GREY = "#9aa3ad";
const position = (period) => Number(period.slice(0, 4)) * 4 + Number(period.slice(5)) - 1;
const period = (quarter) => `${Math.floor(quarter / 4)}Q${(quarter % 4) + 1}`;
const known = (values) => values.filter((value) => value !== null && value !== undefined);

function line(periods, values, name, colour, more = {}) {
  const alone = values.map((_, index) => (values[index - 1] ?? null) === null && (values[index + 1] ?? null) === null);
  return {
    x: periods.map(position), y: values, text: periods, name, mode: "lines+markers", connectgaps: false,
    line: { color: colour, width: 2 }, marker: { size: alone.map((is) => (is ? 7 : 0)), opacity: 1, line: { width: 0 } },
    hovertemplate: "%{text}: %{y:,.1f}", ...more,
  };
}

const bars = (periods, values) => ({
  type: "bar", x: periods.map(position), y: values, customdata: periods, marker: { color: BLUE },
  hovertemplate: "%{customdata}: %{y:,.1f}<extra></extra>",
});

const limits = () => [[data.regime.minimum, COLOURS[3]], [data.regime.watch, COLOURS[1]]].map(([level, color]) => (
  { type: "line", xref: "paper", x0: 0, x1: 1, y0: level, y1: level, line: { color, width: 1, dash: "dash" } }));

function ratioChart(insurer, index) {
  const { ratio, median } = data.charted[index];
  const traces = [line(data.periods, median, "Market median", GREY), line(data.periods, insurer.series[index], "Insurer", BLUE)];
  if (ratio !== "solvency_ratio") return { traces, unit: "%" };
  const [ahead] = insurer.forecast;
  if (ahead && ahead.low !== null) {
    const [from, to] = [position(ahead.origin), position(ahead.target)];
    for (const [low, high] of [["q05", "q95"], ["low", "high"], ["q25", "q75"]]) {
      traces.unshift({
        x: [from, to, to], y: [ahead.current, ahead[low], ahead[high]], fill: "toself", mode: "none",
        fillcolor: "rgba(0,114,178,0.17)", hoverinfo: "skip",
      });
    }
    traces.push(line([ahead.origin, ahead.target], [ahead.current, ahead.predicted], "Forecast", BLUE, { line: { color: BLUE, dash: "dot" } }));
  }
  return { traces, unit: data.regime.proxy ? "% of the proxy requirement" : "% of required capital", shapes: limits() };
}

function median(values) {
  const sorted = known(values).sort((a, b) => a - b), middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

const market = data.market;
const CHARTS = {
  premium() {
    const [size, name] = Math.max(...known(market.twelve_month_premium)) > 5e9 ? [1e9, "Billions"] : [1e6, "Millions"];
    const currency = data.currency.replace(/[<>&]/g, "");  // Plotly would read these as markup
    return { traces: [bars(market.periods, market.twelve_month_premium.map((v) => v && v / size))], unit: `${name}, ${currency}` };
  },
  filers: () => ({ traces: [bars(market.periods, market.filers)], unit: "Insurers" }),
  concentration: () => ({ traces: [line(market.periods, market.top_five_share, "Five largest", BLUE)], unit: "% of gross premium" }),
  result: () => ({
    traces: [line(market.periods, market.combined_ratio, "Combined ratio", BLUE), line(market.periods, market.loss_ratio, "Loss ratio", COLOURS[1])],
    unit: "% of premium", legend: true,
  }),
  solvency: () => ({
    traces: [["upper_quartile", GREY], ["median", BLUE], ["lower_quartile", GREY]].map(
      ([name, colour]) => line(market.periods, market[`solvency_${name}`], name.replace("_", " "), colour)),
    unit: "% of required capital", shapes: limits(),
  }),
  fan: ({ insurer }) => ratioChart(data.insurers.find((each) => each.insurer === insurer), 0),
  history: ({ rank, ratio }) => ratioChart(data.insurers[rank - 1], ratio),
  groups({ ratio }) {
    const numbers = [...new Set(known(data.insurers.map((each) => each.peers[0]?.group)))].sort((a, b) => a - b);
    const traces = numbers.map((number) => {
      const members = data.insurers.filter((each) => each.peers[0]?.group === number);
      const values = data.periods.map((_, index) => median(members.map((each) => each.series[ratio][index])));
      return line(data.periods, values, `Group ${number}`, COLOURS[(number - 1) % COLOURS.length]);
    });
    return { traces, unit: "%", legend: true };
  },
};

const waiting = new Set();

function draw(element) {
  if (!waiting.delete(element)) return;
  const { traces, unit, shapes = [], legend = false } = CHARTS[element.dataset.chart](element.dataset);
  const quarters = [...new Set(traces.flatMap((trace) => trace.x))].sort((a, b) => b - a);
  const span = quarters[0] - quarters.at(-1), step = span > 4 ? 4 * Math.ceil(span / 20) : 1;
  const ticks = quarters.filter((quarter) => (quarters[0] - quarter) % step === 0);
  Plotly.newPlot(element, traces, {
    width: 436, height: 225, margin: { l: 58, r: 24, t: legend ? 26 : 8, b: 26 }, shapes, showlegend: legend, dragmode: false,
    font: { family: "Segoe UI, Arial, sans-serif", size: 11.5, color: "#5b6672" },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { tickvals: ticks, ticktext: ticks.map(period), showgrid: false, showline: true, linecolor: GREY, zeroline: false },
    yaxis: { title: { text: unit, font: { size: 11.5 } }, gridcolor: "#e8ebee", zerolinecolor: GREY, tickformat: ",~f" },
  }, { displayModeBar: false });
}

const watcher = new IntersectionObserver((entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target)), { rootMargin: "400px" });

function expectCharts(within) {
  for (const element of within.querySelectorAll(".chart")) {
    waiting.add(element);
    watcher.observe(element);
  }
}

expectCharts(document);
addEventListener("beforeprint", () => [...waiting].forEach(draw));
