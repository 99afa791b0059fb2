// The chosen step, each actor's state after it, and the plot of positions.

const opened = new Set();

function drawStep() {
  const moment = moments[view.chosen];
  const section = (heading, lines) => (lines.length ? [element("h3", {}, heading), ...lines.map((line) => element("p", {}, line))] : []);
  const effects = (kind) => moment.effects.filter((effect) => effect.kind === kind)
    .map((effect) => (effect.peer >= 0 ? `to ${actors[effect.peer]}: ` : "") + texts[effect.text]);
  const who = moment.actor >= 0 ? actors[moment.actor] : "";
  const what = moment.isHandler ? `Step ${labelOf(moment)}` : { fault: "Fault", lost: "Lost", fact: "Fact", note: "" }[moment.kind];
  const peer = moment.peer >= 0 ? `${moment.kind === "lost" ? "to" : "from"} ${actors[moment.peer]}: ` : "";
  byId("step").replaceChildren(
    element("h2", {}, [what, who, timeOf(moment)].filter(Boolean).join(" · ")),
    element("p", {}, peer + texts[moment.text]),
    ...section("Faults", effects("fault")),
    ...section("Changed", moment.changes.map((change) => texts[change])),
    ...section("Facts", effects("fact")),
    ...section("Sent", effects("sent")),
    ...section("Lost", effects("lost")));
}

function drawStates() {
  const moment = moments[view.chosen];
  const changed = new Set(moment.cells.filter((_, at) => at % 2 === 0));
  const panel = (actor) => {
    const details = element("details", {}, element("summary", {}, actors[actor]));
    const fill = () => details.replaceChildren(details.firstChild, ...stateOf(actor, view.chosen).map(([field, value, id]) =>
      element("p", { class: actor === moment.actor && changed.has(id) ? "changed" : "" }, `${field}: ${value}`)));
    details.firstChild.addEventListener("click", () => {
      details.open ? opened.delete(actor) : opened.add(actor);
      fill();
    });
    details.open = opened.has(actor) || actor === moment.actor;
    if (details.open) fill();
    return details;
  };
  const order = [...actors.keys()].sort((one, other) => (other === moment.actor) - (one === moment.actor));
  byId("states").replaceChildren(element("h3", {}, "State after this step"), ...order.map(panel));
}

const plotMargin = { left: 56, right: 14, top: 16, bottom: 22 };
const isByTime = () => byId("axis").value === "simulated time";
const clockOf = (moment) => (isByTime() ? moment.time : moment.step);
const plotSpan = () => Math.max(1, clockOf(moments.at(-1)));
const plotWidth = () => byId("plot").clientWidth - plotMargin.left - plotMargin.right;
let plotScale = 1;
const plotX = (clock) => plotMargin.left + clock * plotScale;
const plotCursor = element("line", { class: "now", y1: 0, y2: "100%" });

function drawPlot() {
  plotScale = plotWidth() / plotSpan();
  const series = Object.entries(about.streams[byId("stream").value] ?? {});
  const bottom = byId("plot").clientHeight - plotMargin.bottom;
  const most = series.reduce((high, [, points]) => points.reduce((high, [, count]) => Math.max(high, count), high), 1);
  const plotY = (count) => bottom - (count / most) * (bottom - plotMargin.top);
  // Each line is a little below the last, so that equal ones do not hide each other.
  const lines = series.map(([name, points], rank) => element("path", { class: name, d: `M${plotX(0)} ${bottom + 2 * rank - 6}` +
    points.map(([index, count]) => `H${plotX(clockOf(moments[index])).toFixed(1)}V${(plotY(count) + 2 * rank - 6).toFixed(1)}`).join("") +
    `H${plotX(plotSpan())}` }));
  const tickText = (clock) => (isByTime() ? `${+(clock / 1e6).toPrecision(3)} s` : `step ${Math.round(clock)}`);
  const ticks = [0, 1, 2, 3, 4].map((quarter) => element("text",
    { class: "faint", x: plotX((plotSpan() * quarter) / 4), y: bottom + 16, "text-anchor": quarter === 4 ? "end" : "middle" },
    tickText((plotSpan() * quarter) / 4)));
  const heights = [0, most].map((count) => element("text", { class: "faint", x: plotMargin.left - 8, y: plotY(count), "text-anchor": "end" }, count));
  const faults = moments.filter(hasFault).map((moment) =>
    element("line", { class: "mark", x1: plotX(clockOf(moment)), x2: plotX(clockOf(moment)), y1: 4, y2: bottom }));
  byId("plot").replaceChildren(element("line", { class: "axis", x1: plotX(0), x2: plotX(plotSpan()), y1: bottom + 2, y2: bottom + 2 }),
    ...faults, ...lines, ...ticks, ...heights, plotCursor);
  moveCursor();
}

function moveCursor() {
  for (const end of ["x1", "x2"]) plotCursor.setAttribute(end, plotX(clockOf(moments[view.chosen])));
}
