// The sequence diagram. Only the rows in sight are drawn, so the length of the run does not matter.

const rowHeight = 24;
const gutter = isTimed ? 170 : 70;
const letterWidth = 7.25;
const scroller = byId("scroller");
let diagramWidth = 0;

const hasEnding = () => about.verdict !== "pass";
const yOf = (row) => row * rowHeight + rowHeight / 2;

function layOut() {
  const used = new Set();
  for (const moment of view.shown) used.add(moment.actor).add(moment.peer);
  used.delete(-1);
  const inOrder = [...used].sort((one, other) => one - other);
  const longest = Math.max(8, ...inOrder.map((actor) => actors[actor].length));
  const room = scroller.clientWidth - gutter;
  const spacing = Math.max(longest * 7 + 8, Math.min(190, room / Math.max(1, inOrder.length)));
  view.lanes = new Map(inOrder.map((actor, lane) => [actor, gutter + spacing * (lane + 0.5)]));
  diagramWidth = Math.max(scroller.clientWidth, gutter + spacing * inOrder.length);
  byId("extent").style.cssText = `width: ${diagramWidth}px; height: ${(view.shown.length + 2) * rowHeight}px`;
  byId("lanes").style.cssText = `width: ${diagramWidth}px; height: ${rowHeight + 4}px`;
  byId("lanes").replaceChildren(...[...view.lanes].map(([actor, x]) => element("text", { x, y: 18, "text-anchor": "middle" }, actors[actor])));
}

// A message from the row that sent it, or level if that row is not shown.
function arrowTo(moment) {
  const isLost = moment.kind === "lost";
  const [from, to] = (isLost ? [moment.actor, moment.peer] : [moment.peer, moment.actor]).map((actor) => view.lanes.get(actor));
  if (from === undefined || to === undefined || !view.rowOf.has(moment.index)) return [];
  const y = yOf(view.rowOf.get(moment.index));
  const start = view.rowOf.has(moment.cause) ? yOf(view.rowOf.get(moment.cause)) : y;
  const x = isLost ? (from + to) / 2 : to;
  const angle = Math.atan2(y - start, x - from);
  const barb = (turn) => `M${x - 4 * Math.cos(angle)} ${y - 4 * Math.sin(angle)}l${-8 * Math.cos(angle + turn)} ${-8 * Math.sin(angle + turn)}`;
  const head = isLost ? `M${x - 5} ${y - 5}l10 10m0 -10l-10 10` : barb(0.4) + barb(-0.4);
  const style = `arrow ${isLost ? "lost" : view.journey.has(moment.index) && view.journey.has(moment.cause) ? "journey" : ""}`;
  return [
    element("path", { class: style + (moment.kind === "called" ? " call" : ""), d: `M${from} ${start}L${x} ${y}` }),
    element("path", { class: style, style: "stroke-dasharray: none", d: head }),
  ];
}

// On whichever side of the lane has room.
function labelAt(x, y, text) {
  const [left, right] = [x - gutter - 12, diagramWidth - x - 14];
  const goesLeft = text.length * letterWidth > right && left > right;
  const fits = Math.floor((goesLeft ? left : right) / letterWidth);
  const shown = text.length > fits ? text.slice(0, fits - 1) + "…" : text;
  return element("text", { class: "label", x: x + (goesLeft ? -10 : 10), y: y + 4, "text-anchor": goesLeft ? "end" : "start" }, shown);
}

function drawRow(row, classes, ...parts) {
  const isBanded = classes.some((name) => ["chosen", "fault", "violation"].includes(name));
  const band = element("rect", { class: "band", x: 0, y: row * rowHeight + 1, width: diagramWidth, height: rowHeight - 2 });
  return element("g", { class: [...classes, isBanded ? "banded" : ""].join(" ") }, band, ...parts);
}

function drawMoment(moment, row) {
  const y = yOf(row);
  const lane = view.lanes.get(moment.actor) ?? gutter;
  const x = moment.kind === "lost" ? (lane + (view.lanes.get(moment.peer) ?? lane)) / 2 : lane;
  const marks = moment.effects.filter((effect) => effect.kind === "fault" || effect.kind === "lost")
    .map((effect) => (effect.kind === "fault" ? `⚡ ${texts[effect.text]}` : `✕ lost to ${actors[effect.peer]}`));
  const prefix = { fault: "⚡ ", lost: "lost: " }[moment.kind] ?? [...new Set(marks)].map((mark) => `(${mark}) `).join("");
  const classes = [moment.kind, hasFault(moment) && "fault", marks.length > 0 && !hasFault(moment) && "lost",
    moment.index === view.chosen && "chosen", view.journey.has(moment.index) && "journey"];
  return drawRow(row, classes.filter(Boolean),
    element("text", { class: "faint", x: 56, y: y + 4, "text-anchor": "end" }, labelOf(moment)),
    element("text", { class: "faint", x: gutter - 6, y: y + 4, "text-anchor": "end" }, timeOf(moment)),
    ...(moment.isHandler ? [element("circle", { cx: x, cy: y, r: 3.5 })] : []),
    labelAt(x, y, prefix + texts[moment.text]));
}

function drawDiagram() {
  const first = Math.max(0, Math.floor(scroller.scrollTop / rowHeight) - 4);
  const end = Math.min(view.shown.length, first + Math.ceil(scroller.clientHeight / rowHeight) + 8);
  const [top, height] = [first * rowHeight, (end - first + 1) * rowHeight];
  const inSight = view.shown.slice(first, end);
  const arrivals = new Set(inSight.flatMap((moment) => [moment.index, ...moment.results]));
  const drawn = inSight.map((moment, at) => drawMoment(moment, first + at));
  if (end === view.shown.length && hasEnding()) drawn.push(drawRow(end, ["violation"], labelAt(0, yOf(end), "✖ " + about.sentence)));
  const diagram = byId("diagram");
  diagram.style.cssText = `top: ${top}px; width: ${diagramWidth}px; height: ${height}px`;
  diagram.setAttribute("viewBox", `0 ${top} ${diagramWidth} ${height}`);
  // Bands lie beneath the lanes and arrows, and words above them.
  diagram.replaceChildren(
    ...drawn.map((row) => element("g", { class: row.getAttribute("class") }, row.firstChild)),
    ...[...view.lanes.values()].map((x) => element("line", { class: "lane", x1: x, x2: x, y1: top, y2: end * rowHeight })),
    ...[...arrivals].flatMap((index) => arrowTo(moments[index])),
    ...drawn);
}

function scrollToChosen() {
  const y = view.rowOf.get(view.chosen) * rowHeight;
  scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, y - rowHeight), y + 4 * rowHeight - scroller.clientHeight);
  const x = view.lanes.get(moments[view.chosen].actor) ?? 0;
  if (x < scroller.scrollLeft || x > scroller.scrollLeft + scroller.clientWidth - 60) scroller.scrollLeft = x - scroller.clientWidth / 2;
}
