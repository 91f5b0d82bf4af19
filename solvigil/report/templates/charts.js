// Charts are drawn when they come into view, and all that remain just before printing.
const CHART_WIDTH = 436, CHART_HEIGHT = 170;
const position = (period) => Number(period.slice(0, 4)) * 4 + Number(period.slice(5)) - 1;
const period = (quarter) => `${Math.floor(quarter / 4)}Q${(quarter % 4) + 1}`;
const asText = (text) => text.replace(/[<>&]/g, "");  // Plotly would read these as markup

function line(periods, { name, values, colour, capped }) {
  const isAlone = (index) => (values[index - 1] ?? null) === null && (values[index + 1] ?? null) === null;
  const size = values.map((_, index) => (capped.includes(index) ? 11 : isAlone(index) ? 7 : 0));
  const symbol = values.map((_, index) => (capped.includes(index) ? "x" : "circle"));
  return {
    x: periods.map(position), y: values, text: periods, name: asText(name), mode: "lines+markers",
    line: { color: colour, width: 2 }, marker: { size, symbol, opacity: 1, line: { width: 0 } },
    hovertemplate: "%{text}: %{y:,.1f}",
  };
}

const bars = (periods, values) => ({
  type: "bar", x: periods.map(position), y: values, customdata: periods, marker: { color: "#0072B2" },
  hovertemplate: "%{customdata}: %{y:,.1f}<extra></extra>",
});

function fan(ahead) {
  const [from, to] = [position(ahead.origin), position(ahead.target)];
  const bands = [["q05", "q95"], ["low", "high"], ["q25", "q75"]].map(([low, high]) => ({
    x: [from, to, to], y: [ahead.current, ahead[low], ahead[high]], fill: "toself", mode: "none",
    fillcolor: "rgba(0,114,178,0.17)", hoverinfo: "skip",
  }));
  const centre = line([ahead.origin, ahead.target], { name: "Forecast", values: [ahead.current, ahead.predicted], capped: [] });
  return [...bands, { ...centre, line: { color: "#0072B2", dash: "dot" } }];
}

const limit = ({ level, colour }) => (
  { type: "line", xref: "paper", x0: 0, x1: 1, y0: level, y1: level, line: { color: colour, width: 1.5, dash: "dash" } });

function draw(element) {
  const chart = JSON.parse(element.dataset.chart);
  // The first line is the subject, so it goes on top.
  const traces = [...(chart.fan ? fan(chart.fan) : []), ...chart.lines.map((each) => line(chart.periods, each)).reverse()];
  if (chart.bars.length) traces.push(bars(chart.periods, chart.bars));
  const quarters = [...new Set(traces.flatMap((trace) => trace.x))].sort((a, b) => b - a);
  const span = quarters[0] - quarters.at(-1), step = span > 4 ? 4 * Math.ceil(span / 20) : 1;
  const ticks = quarters.filter((quarter) => (quarters[0] - quarter) % step === 0);
  Plotly.newPlot(element, traces, {
    width: Math.min(element.clientWidth, CHART_WIDTH), height: CHART_HEIGHT, margin: { l: 58, r: 24, t: 6, b: 26 },
    shapes: chart.limits.map(limit), showlegend: false, dragmode: false,
    font: { family: "Segoe UI, Arial, sans-serif", size: 11.5, color: "#55606b" },
    xaxis: { tickvals: ticks, ticktext: ticks.map(period), showgrid: false, showline: true, linecolor: "#9aa3ad", zeroline: false },
    yaxis: { title: { text: asText(chart.unit), font: { size: 11.5 } }, gridcolor: "#e8ebee", zerolinecolor: "#9aa3ad", tickformat: ",~f" },
  }, { displayModeBar: false });
}

const waiting = new Set();
const drawOnce = (element) => waiting.delete(element) && draw(element);
const watcher = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && drawOnce(entry.target)), { rootMargin: "400px" });

function expectCharts(within) {
  for (const element of within.querySelectorAll(".chart")) {
    waiting.add(element);
    watcher.unobserve(element);
    watcher.observe(element);
  }
}

expectCharts(document);
matchMedia("(max-width: 480px)").addEventListener("change", () => expectCharts(document));  // a phone is turned
addEventListener("beforeprint", () => [...waiting].forEach(drawOnce));
