// The overview of a reading: its constituents over its words, and its meaning.
const readings = data.readings.map((reading, i) => {
  const units = new Map();
  for (const [name, category, constructions, words, children] of reading.units) { // children first
    const below = children.map((child) => units.get(child));
    const places = [...words, ...below.flatMap((child) => child.span)];
    const span = places.length ? [Math.min(...places), Math.max(...places)] : [];
    const cxns = constructions.map((number) => data.constructions[number]);
    // Units have other names in other readings, but the same construction and words.
    const key = `${constructions} ${span}`;
    units.set(name, { name, category, cxns, words, children: below, span, key });
  }
  const all = (part) => new Set([...units.values()].map(part));
  const texts = new Set(reading.predicates.map((number) => data.predicates[number][0]));
  return {
    ...reading, number: i + 1, units, texts,
    keys: all((unit) => unit.key), spans: all((unit) => String(unit.span)), names: all((unit) => unit.cxns.map(([name]) => name).join()),
  };
});
const inAll = (what, value) => readings.every((reading) => reading[what].has(value));
const current = () => readings[state.reading - 1];
const compared = () => (state.compare === state.reading ? undefined : readings[state.compare - 1]);
const written = ([text, joined]) => (joined ? `-${text}` : text);

// The words, with brackets around the phrases that not every reading has.
function bracketed(reading) {
  const words = reading.words.map(written);
  for (const { span, span: [first, last] } of reading.units.values()) {
    if (first < last && !inAll("spans", String(span))) {
      words[first] = `[${words[first]}`;
      words[last] += "]";
    }
  }
  return words.join(" ");
}

function setUpOverview() {
  const titles = readings.map((reading) => reading.text ?? bracketed(reading));
  $("readings").hidden = readings.length < 2;
  $("readings").querySelector("ol").append(...readings.map((reading, i) => {
    // Where brackets do not tell two readings apart, their predicates or constructions must.
    const alike = titles.some((title, j) => j !== i && title === titles[i]);
    const [predicates, names] = ["texts", "names"].map((what) => [...reading[what]].filter((x) => alike && !inAll(what, x)));
    const notes = predicates.length ? predicates : names;
    if (reading.weight != null) notes.unshift(`weight ${reading.weight}`);
    const show = make("button", { class: "show" }, make("b", {}, `${reading.number}`),
      make("span", { dir: "auto" }, titles[i], make("small", {}, notes.join(" "))));
    const compare = make("button", { class: "compare", "aria-label": `Compare with ${reading.number}` }, "compare");
    const chosen = () => (state.chosen[0] === "@" ? "" : state.chosen);
    show.onclick = () => go({ reading: reading.number, node: -1, chosen: chosen() });
    compare.onclick = () => go({ compare: state.compare === reading.number ? 0 : reading.number });
    return make("li", {}, show, compare);
  }));
  $("named").onchange = () => {
    named = $("named").checked;
    render();
  };
}

// The browser's grid lays a tree out. Each word is a column. A unit spans the columns of its words,
// one level above the highest unit that is there already:
//
//   level 2    [  noun-phrase   ]
//   level 1    [determiner] [noun]
//   level 0        a         cat
//
// The lines are drawn by `connect`, once the browser has placed the labels.
function tree(reading, other, withNames) {
  const leaves = reading.words.map((word, place) => ({ word, place }));
  const units = [...reading.units.values()], parents = new Map();
  for (const unit of units) {
    for (const place of unit.words) leaves[place].unit = unit;
    for (const child of unit.children) parents.set(child, unit);
  }
  // A unit with nothing under it gets an empty word, after the last word of the nearest phrase.
  for (const unit of units.filter((unit) => !unit.words.length && !unit.children.length)) {
    let above = unit;
    while (above && !above.span.length) above = parents.get(above);
    leaves.push({ word: ["∅"], place: (above?.span[1] ?? reading.words.length) + 0.5, unit });
  }
  leaves.sort((a, b) => a.place - b.place);
  const own = Map.groupBy(leaves, (leaf) => leaf.unit);
  leaves.forEach((leaf, column) => {
    const attributes = { class: `word${leaf.unit ? "" : " left-over"}`, dir: "auto" };
    leaf.element = leaf.unit ? choice(`@${leaf.unit.name}`, { ...attributes, "data-unit": leaf.unit.name }, written(leaf.word))
      : make("span", { ...attributes, title: "left over" }, written(leaf.word));
    leaf.first = leaf.last = column;
    leaf.level = 0;
  });
  const cells = new Map(), levels = leaves.map(() => 0);
  for (const unit of units) {
    const parts = [...own.get(unit) ?? [], ...unit.children.map((child) => cells.get(child))];
    const [first, last] = [Math.min(...parts.map((part) => part.first)), Math.max(...parts.map((part) => part.last))];
    const level = 1 + Math.max(...levels.slice(first, last + 1));
    levels.fill(level, first, last + 1);
    const names = unit.cxns.map(([name]) => name);
    const label = [unit.category || names[0]?.replace(/-cxn$/, "") || unit.name];
    if (withNames) label.push(...names.slice(unit.category ? 0 : 1).map((name) => make("small", {}, name)));
    const kind = other && !other.keys.has(unit.key) ? " differs" : "";
    const element = choice(`@${unit.name}`, { class: `label${kind}`, "data-unit": unit.name, title: names.join(", ") }, label);
    cells.set(unit, { element, parts, first, last, level });
  }
  const top = levels.reduce((a, b) => Math.max(a, b), 0), all = [...cells.values()].reverse().concat(leaves);
  for (const { element, first, last, level } of all) element.style.gridArea = `${top - level + 1} / ${first + 1} / auto / ${last + 2}`;
  const lines = make("path");
  const direction = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(reading.words.map(written).join("")) ? "rtl" : "ltr";
  const element = make("div", { class: "tree", dir: direction }, make("svg", {}, lines), all.map((cell) => cell.element));
  // All is measured before anything is moved, or the browser would lay the grid out for each label.
  const connect = () => {
    lines.setAttribute("d", [...cells.values()].map(branches).join(""));
    for (const cell of cells.values()) cell.element.style.translate = `${cell.shift}px`;
  };
  return { element, connect };
}

// Puts a label midway between its parts, as far as its own words leave room, and joins it to them.
function branches(cell) {
  const { element, parts } = cell;
  for (const part of parts) {
    const { offsetLeft: left, offsetWidth: width } = part.element;
    Object.assign(part, { x: part.x ?? left + width / 2, from: part.from ?? left, to: part.to ?? left + width });
  }
  const xs = parts.map((part) => part.x), half = element.offsetWidth / 2, centre = element.offsetLeft + half;
  const [least, most] = [Math.min(...xs), Math.max(...xs)];
  cell.from = Math.min(centre - half, ...parts.map((part) => part.from));
  cell.to = Math.max(centre + half, ...parts.map((part) => part.to));
  cell.x = Math.min(Math.max((least + most) / 2, cell.from + half - 1), cell.to - half + 1); // offsets are rounded
  cell.shift = cell.x - centre;
  const bottom = element.offsetTop + element.offsetHeight, bar = bottom + 5;
  const drops = parts.map((part) => `M${part.x} ${bar}V${part.element.offsetTop}`);
  return `M${cell.x} ${bottom}V${bar}M${Math.min(least, cell.x)} ${bar}H${Math.max(most, cell.x)}${drops.join("")}`;
}

function network(reading, other) {
  const [width, height, boxes, links] = reading.drawing;
  if (!boxes.length) return make("p", { class: "quiet" }, "There is no meaning.");
  const shown = (i) => {
    const number = reading.predicates[i];
    return predicate(number, other && !other.texts.has(data.predicates[number][0]) ? "differs" : "");
  };
  return make("div", { class: "network", style: `width: ${width}px; height: ${height}px` },
    make("svg", {}, make("path", { d: links.join("") })),
    boxes.map(([left, top, width, height, lines]) => make("div",
      { class: "box", style: `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px` },
      lines.map((line) => make("div", {}, line.flatMap((i) => [shown(i), " "]))))));
}

let drawn; // what the overview now shows, so that it is not drawn again
let named = null; // whether the tree names its constructions, or null until the reader has chosen

function drawOverview(withNames) {
  const pairs = compared() ? [[current(), compared()], [compared(), current()]] : [[current()]];
  const figure = (reading, content) => make("figure", { "data-reading": reading.number },
    pairs.length > 1 ? make("figcaption", {}, `${reading.number}`) : "", content);
  const trees = pairs.map(([reading, other]) => tree(reading, other, withNames));
  panes.get("constituents").sheet.replaceChildren(...trees.map((one, i) => figure(pairs[i][0], one.element)));
  for (const one of trees) one.connect();
  panes.get("meaning").sheet.replaceChildren(...pairs.map((pair) => figure(pair[0], network(...pair))));
  $("named").checked = withNames;
}

// The two drawings share the height in proportion to their own. If it is short, the tree comes first.
function fitOverview() {
  const both = [panes.get("constituents"), panes.get("meaning")], [above] = both;
  above.sheet.classList.remove("stacked");
  above.sheet.classList.toggle("stacked", above.across() < LEGIBLE);
  const [tree, meaning] = both.map((pane) => pane.sheet.offsetHeight * Math.max(Math.min(pane.across(), 1), LEGIBLE) + BAR);
  const needed = (above.sheet.offsetHeight * LEGIBLE + BAR) / $("drawings").offsetHeight;
  const share = Math.min(Math.max(tree / (tree + meaning), needed, 0.3), 0.7);
  $("drawings").style.gridTemplateRows = `minmax(0, ${share}fr) minmax(0, ${1 - share}fr)`;
  for (const pane of both) pane.resize();
  return Math.min(...both.map((pane) => pane.scale));
}

function showOverview() {
  [...$("readings").querySelectorAll("li")].forEach((item, i) => {
    item.firstChild.setAttribute("aria-pressed", i + 1 === state.reading);
    item.lastChild.setAttribute("aria-pressed", i + 1 === compared()?.number);
    item.lastChild.hidden = i + 1 === state.reading;
  });
  showDetails();
  const wanted = `${state.reading} ${state.compare} ${named}`;
  if (wanted !== drawn) {
    drawn = wanted;
    drawOverview(named ?? true);
    if (named === null && fitOverview() < 0.95) drawOverview(false);
    fitOverview();
    panes.get("constituents").port.scrollTop = compared() ? 0 : 1e9; // a tall tree opens at its words
    $("readings").querySelector("[aria-pressed=true]").scrollIntoView({ block: "nearest" });
  }
  fitOverview();
}

let detailed; // the unit whose details are shown

function showDetails() {
  const unit = state.chosen[0] === "@" && current().units.get(state.chosen.slice(1));
  $("details").hidden = !unit;
  if (!unit || unit === detailed) return;
  detailed = unit;
  const end = nodes[current().node];
  const steps = path(end).filter((node) => node.touched.includes(unit.name)).map((node) => {
    const button = make("button", {}, `${node.depth} ${node.cxn[0]}`);
    button.onclick = () => go({ view: "search", node: node.id, large: "" });
    return button;
  });
  $("details").replaceChildren(make("h2", {}, unit.name),
    features((unitsAt(end).get(unit.name)?.[0] ?? []).map((row) => [row, ""])),
    make("p", {}, "Steps: ", steps),
    ...unit.cxns.map(([name, where, source]) => make("details", {},
      make("summary", {}, name, " ", make("span", { class: "quiet" }, where)), make("pre", {}, source))));
}

function highlightOverview() {
  const unit = state.chosen[0] === "@" && current().units.get(state.chosen.slice(1));
  for (const figure of document.querySelectorAll("figure")) {
    const reading = readings[figure.dataset.reading - 1];
    const same = [...reading.units.values()].filter((other) => (reading === current() ? other === unit : other.key === unit?.key));
    light(figure, state.chosen[0] === "@" ? new Set(same.map(({ name }) => name)) : chosenUnits(reading.predicates));
    const below = same.flatMap((other) => other.children);
    for (const child of below) below.push(...child.children);
    light(figure, new Set(below.map(({ name }) => name)), "within");
  }
}
