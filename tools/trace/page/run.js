// The run, as trace_page.cpp wrote it, and what can be asked of it.

const [about, rows] = JSON.parse(document.getElementById("run").textContent);
const { texts, actors } = about;
const kinds = ["handled", "called", "fault", "note", "lost", "fact"];
const effectKinds = ["sent", "lost", "fact", "fault"];

const inGroups = (flat, size) => Array.from({ length: flat.length / size }, (_, at) => flat.slice(at * size, (at + 1) * size));

const moments = rows.map(([kind, step, call, time, actor, peer, cause, inStory, text, effects, changes, cells], index) => ({
  index, kind: kinds[kind], step, call, time, actor, peer, cause, inStory, text, changes, cells,
  isHandler: kind < 2,
  effects: inGroups(effects, 3).map(([kind, peer, text]) => ({ kind: effectKinds[kind], peer, text })),
  results: [],
}));
const byActor = actors.map(() => []);
for (const moment of moments) {
  if (moment.cause >= 0) moments[moment.cause].results.push(moment.index);
  if (moment.isHandler) byActor[moment.actor].push(moment);
}

const isTimed = moments.length > 0 && moments[0].time >= 0;
const hasFault = (moment) => moment.kind === "fault" || moment.effects.some((effect) => effect.kind === "fault");
const labelOf = (moment) => (moment.isHandler ? moment.step + (moment.call ? "." + moment.call : "") : "");
const timeOf = (moment) => (isTimed ? (moment.time / 1e6).toFixed(6) + " s" : "");

// The index of the first item for which `reached` holds, in a list where it holds from some point on.
function firstWhere(list, reached) {
  let low = 0;
  for (let high = list.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (reached(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

// An actor's fields just after the moment at `index`.
function stateOf(actor, index) {
  const cells = new Map();
  for (const moment of byActor[actor]) {
    if (moment.index > index) break;
    for (let at = 0; at < moment.cells.length; at += 2) cells.set(moment.cells[at], moment.cells[at + 1]);
  }
  return [...cells]
    .map(([field, value]) => [texts[field], texts[value], field])
    .filter(([, value]) => value !== "")
    .sort(([one], [other]) => one.localeCompare(other, "en", { numeric: true }));
}

// The moments that name a record such as "client-0/0.0[3]" or "weir-0-3", alone or in a range, and the one that
// acknowledged it.
function journeyOf(record) {
  const [, stream, number] = /^(.+)\[(\d+)\]$/.exec(record.trim()) ?? /^(weir-\d+)-(\d+)$/.exec(record.trim()) ?? [];
  if (!stream) return new Set();
  const ranges = /(?:^|(?<=[\s[{(]))([^\s[{(]+\/\d+\.\d+|weir-\d+)[[-](\d+)(?:\.\.(\d+))?/g;
  const names = texts.map((text) => text.includes(stream) &&
    [...text.matchAll(ranges)].some(([, its, first, last]) => its === stream && +first <= +number && +number <= +(last ?? first)));
  const journey = moments.filter((moment) =>
    names[moment.text] || moment.effects.some((effect) => names[effect.text]) || moment.changes.some((change) => names[change]));
  const acked = about.streams[stream]?.acked.find(([, count]) => count > +number);
  return new Set([...journey.map((moment) => moment.index), ...(acked ? [acked[0]] : [])]);
}

// Texts only ever become text nodes and attribute values.
function element(tag, attributes = {}, ...children) {
  const isShape = ["g", "text", "line", "path", "rect", "circle"].includes(tag);
  const node = isShape ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const byId = (id) => document.getElementById(id);

// What is being looked at.
const view = { shown: [], rowOf: new Map(), lanes: new Map(), chosen: 0, isStory: true, journey: new Set() };
