// Keys, clicks and fields.

// A moment that the story leaves out can only be shown in the whole run.
function choose(index) {
  if (index === undefined || index < 0) return;
  view.chosen = index;
  if (!view.rowOf.has(index)) return show(false);
  scrollToChosen();
  drawDiagram();
  drawStep();
  drawStates();
  moveCursor();
}

const nearestShown = (reached) => view.shown[Math.min(firstWhere(view.shown, reached), view.shown.length - 1)].index;

function show(isStory) {
  const story = moments.filter((moment) => moment.inStory);
  view.isStory = isStory && story.length > 0;
  view.shown = view.isStory ? story : moments;
  view.rowOf = new Map(view.shown.map((moment, row) => [moment.index, row]));
  byId("story").textContent = `Story (${story.length.toLocaleString("en")} events)`;
  byId("whole").textContent = `Whole run (${moments.length.toLocaleString("en")})`;
  byId("story").setAttribute("aria-pressed", view.isStory);
  byId("whole").setAttribute("aria-pressed", !view.isStory);
  layOut();
  choose(nearestShown((moment) => moment.index >= view.chosen));
}

function follow(record) {
  view.journey = journeyOf(record);
  byId("record").setAttribute("aria-invalid", record.trim() !== "" && view.journey.size === 0);
  const stream = record.trim().replace(/\[\d*\]?$/, "");
  if (Object.hasOwn(about.streams, stream)) byId("stream").value = stream;
  drawPlot();
  drawDiagram();
}

const chooseRow = (row) => choose(view.shown[Math.max(0, Math.min(view.shown.length - 1, row))].index);
const move = (rows) => chooseRow(view.rowOf.get(view.chosen) + rows);
const pageRows = () => Math.floor(scroller.clientHeight / rowHeight) - 2;

function chooseNext(isWanted) {
  const wanted = view.shown.filter(isWanted);
  choose((wanted.find((moment) => moment.index > view.chosen) ?? wanted[0])?.index);
}

const keys = {
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  j: () => move(1),
  k: () => move(-1),
  PageDown: () => move(pageRows()),
  PageUp: () => move(-pageRows()),
  Home: () => chooseRow(0),
  End: () => chooseRow(Infinity),
  ArrowLeft: () => choose(moments[view.chosen].cause),
  ArrowRight: () => choose(moments[view.chosen].results.find((index) => view.rowOf.has(index)) ?? moments[view.chosen].results[0]),
  f: () => chooseNext(hasFault),
  r: () => chooseNext((moment) => view.journey.has(moment.index)),
  s: () => show(!view.isStory),
};

function listen() {
  document.addEventListener("keydown", (event) => {
    if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.closest?.("input, select")) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  scroller.addEventListener("scroll", drawDiagram);
  byId("extent").addEventListener("click", (event) =>
    chooseRow(Math.floor((event.clientY - byId("extent").getBoundingClientRect().top) / rowHeight)));
  byId("plot").addEventListener("click", (event) => {
    const clock = (event.clientX - byId("plot").getBoundingClientRect().left - plotMargin.left) / plotScale;
    choose(nearestShown((moment) => clockOf(moment) >= clock));
  });
  byId("story").addEventListener("click", () => show(true));
  byId("whole").addEventListener("click", () => show(false));
  byId("stream").addEventListener("change", drawPlot);
  byId("axis").addEventListener("change", drawPlot);
  byId("record").addEventListener("change", (event) => {
    follow(event.target.value);
    scroller.focus();
  });
  byId("goto").addEventListener("change", (event) => {
    const found = moments.find((moment) => moment.isHandler && labelOf(moment) === event.target.value.trim());
    event.target.setAttribute("aria-invalid", !found);
    choose(found?.index);
    scroller.focus();
  });
  window.addEventListener("resize", () => {
    drawPlot();
    show(view.isStory);
  });
}

document.title = `Weir: ${about.title}`;
byId("verdict").textContent = byId("verdict").className = about.verdict;
byId("sentence").textContent = about.sentence;
byId("title").textContent = about.title;
byId("remarks").append(...about.remarks.map((remark) => element("p", {}, remark)));
for (const stream of Object.keys(about.streams)) {
  byId("stream").append(element("option", {}, stream));
  byId("records").append(element("option", { value: `${stream}[0]` }));
}
byId("legend").append(...["sent", "durable", "acked", "queryable"].map((name) => element("span", { class: name }, "━ " + name)),
  element("span", { class: "keys" }, "in records; upright lines are faults"));
// Where one long wait follows all that happened, time would squeeze that into the margin.
const isBunched = isTimed && moments[Math.floor(moments.length * 0.75)].time < moments.at(-1).time / 10;
byId("axis").append(...(isTimed ? ["simulated time", "step"] : ["step"]).map((axis) => element("option", {}, axis)));
if (isBunched) byId("axis").value = "step";
document.querySelector("footer").hidden = Object.keys(about.streams).length === 0;
byId("record").value = about.record;
if (moments.length > 0) {
  view.chosen = hasEnding() ? moments.length - 1 : 0;
  show(hasEnding());
  follow(about.record);
  listen();
  scroller.focus();
}
