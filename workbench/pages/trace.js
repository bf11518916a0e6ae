"use strict";
// A grammar's text only ever goes into the page as text nodes.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const ROW = 22;
const nodes = data.nodes.map(([parent, cxn, changed, touched, meaning], id) => (
  { id, parent, cxn: data.constructions[cxn], changed, touched, meaning, children: [] }));
const roots = [];
for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  (node.parent ? node.parent.children : roots).push(node);
}
const path = (node) => {
  const found = [];
  for (; node; node = node.parent) found.push(node);
  return found.reverse();
};
for (const [id, outcome] of data.solutions) nodes[id].outcome = outcome;
for (const id of [data.end, ...data.solutions.map(([id]) => id)]) {
  for (const node of path(nodes[id])) node.fruitful = true;
}

function make(tag, attributes = {}, ...children) {
  const element = ["svg", "g", "path", "rect", "text", "title"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// The tree is a list of rows, indented only where it branches. Only the rows in view exist.
let rows = [], selected;

function list() {
  rows = [];
  const stack = roots.map((node) => [node, 0]).reverse();
  while (stack.length) {
    const [node, indent] = stack.pop();
    Object.assign(node, { row: rows.length, indent });
    rows.push(node);
    const step = node.children.length > 1 ? 1 : 0;
    if (!node.folded) for (const child of [...node.children].reverse()) stack.push([child, indent + step]);
  }
  $("rows").style.height = `${rows.length * ROW}px`;
}

const opens = (node) => node.children.length && (!node.parent || node.parent.children.length > 1);

function paint() {
  const first = Math.floor($("tree").scrollTop / ROW);
  const inView = rows.slice(first, first + Math.ceil($("tree").clientHeight / ROW) + 2);
  const least = Math.min(...inView.map((node) => node.indent));
  $("rows").replaceChildren(...inView.map((node) => {
    const solved = node.outcome !== undefined;
    const sign = node.folded ? "▸" : opens(node) ? "▾" : solved ? "✓" : node.children.length ? "│" : "×";
    const handle = make("span", {}, sign);
    const row = make("div", {
      class: `row${node.fruitful ? " fruitful" : ""}${solved ? " solution" : ""}`,
      role: "treeitem", "aria-level": node.depth + 1, "aria-selected": node === selected,
      style: `top: ${node.row * ROW}px; padding-left: ${4 + 10 * (node.indent - least)}px`,
    }, handle, node.cxn ? `${node.depth} ${node.cxn[0]}` : "start");
    row.onclick = (event) => (event.target === handle ? fold(node) : select(node));
    return row;
  }));
}

function fold(node) {
  node.folded = !node.folded && node.children.length > 0;
  select(node);
}

function select(node) {
  if (!node) return;
  selected = node;
  for (const above of path(node.parent)) above.folded = false;
  list();
  const tree = $("tree"), top = node.row * ROW;
  if (top < tree.scrollTop || top + ROW > tree.scrollTop + tree.clientHeight) {
    tree.scrollTop = top - tree.clientHeight / 2;
  }
  paint();
  $("step").textContent = node.cxn ? `Step ${node.depth}: ${node.cxn[0]}` : "The initial structure";
  $("outcome").textContent = node.outcome ?? "";
  $("applied").hidden = !node.cxn;
  $("source").textContent = node.cxn?.[1] ?? "";
  $("construction").textContent = node.cxn?.[2] ?? "";
  $("structure").replaceChildren(...structure(node));
  $("meaning").replaceChildren(network(node));
}

function units(node) {
  return new Map(path(node).flatMap((step) => step.changed).map(([name, id]) => [name, data.units[id]]));
}

// Whether a row is an earlier one with some of its variables bound.
function isInstance([feature, value], [earlierFeature, earlier]) {
  const [now, before] = [value, earlier].map((text) => text.split(/[\s()]+/));
  return feature === earlierFeature && now.length === before.length
    && before.every((atom, i) => atom === now[i] || atom.startsWith("?"));
}

function structure(node) {
  const now = units(node), before = node.parent ? units(node.parent) : now, drawn = new Set();
  const keys = (features) => new Set(features.map(String));

  function box(name) {
    const features = now.get(name)[0], old = before.get(name)?.[0] ?? [];
    const had = keys(old), has = keys(features);
    const gone = old.filter((row) => !has.has(String(row)));
    const marked = features.map((row) => {
      if (had.has(String(row))) return [row, ""];
      const open = gone.findIndex((earlier) => isInstance(row, earlier));
      if (open >= 0) gone.splice(open, 1);
      return [row, open >= 0 ? "bound" : "added"];
    });
    for (const row of gone.reverse()) {
      marked.splice(Math.max(marked.findIndex(([other]) => other[0] === row[0]), 0), 0, [row, "removed"]);
    }
    const table = make("table", {}, ...marked.map(([[feature, value], kind], i) => make("tr", { class: kind },
      make("td", {}, i && marked[i - 1][0][0] === feature ? "" : feature), make("td", {}, value))));
    const words = features.flatMap(([feature, value]) => (
      feature === "form" && name !== "root" ? value.match(/"(?:[^"\\]|\\.)*"/g) ?? [] : []));
    const title = make("summary", before.has(name) ? {} : { class: "added" }, name,
      make("span", {}, words.map((word) => ` ${word}`).join("")));
    const unit = make("details", { class: node.touched.includes(name) ? "unit touched" : "unit" }, title, table);
    unit.open = $("open").checked || !node.parent || marked.some(([, kind]) => kind && kind !== "bound");
    return unit;
  }

  function branch(name) {
    if (drawn.has(name) || !now.has(name)) return [];
    drawn.add(name);
    const below = now.get(name)[1].flatMap(branch);
    return [make("div", { class: "branch" }, box(name), ...(below.length ? [make("div", { class: "below" }, ...below)] : []))];
  }

  const listed = new Set([...now.values()].flatMap((unit) => unit[1]));
  // What this step touched comes first, so that it is in view.
  const holds = (name, seen = new Set()) => now.has(name) && !seen.has(name) && seen.add(name)
    && (node.touched.includes(name) || now.get(name)[1].some((child) => holds(child, seen)));
  const tops = [...now.keys()].filter((name) => !listed.has(name)).sort((a, b) => holds(b) - holds(a));
  return [...tops, ...now.keys()].flatMap(branch);
}

function network(node) {
  const [width, height, boxes, lines] = data.meanings[node.meaning];
  if (!boxes.length) return make("p", { class: "quiet" }, "Nothing yet.");
  const old = new Set(data.meanings[(node.parent ?? node).meaning][2].map((box) => box[3]));
  return make("svg", { width, height, viewBox: `0 0 ${width} ${height}`, style: `min-width: ${0.7 * width}px`, role: "img", "aria-label": "The meaning as a network" },
    ...lines.map(([d, hue, name]) => make("path", { d, stroke: `hsl(${hue} 60% 50%)` }, make("title", {}, name))),
    ...boxes.map(([x, y, width, text]) => make("g", { class: old.has(text) ? "" : "new" },
      make("rect", { x, y, width, height: 24, rx: 6 }), make("text", { x: x + width / 2, y: y + 16 }, text))));
}

function next(fits) {
  const after = [...nodes.slice(selected.id + 1), ...nodes.slice(0, selected.id + 1)].find(fits);
  select(after);
  return after;
}

$("tree").onscroll = window.onresize = paint;
$("open").onchange = () => select(selected);
$("next")?.addEventListener("click", () => next((node) => node.outcome !== undefined));
$("find").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  const wanted = $("find").value.toLowerCase();
  $("find").className = next((node) => node.cxn?.[0].includes(wanted)) ? "" : "bad";
};
document.onkeydown = (event) => {
  const move = {
    ArrowUp: () => select(rows[selected.row - 1]),
    ArrowDown: () => select(rows[selected.row + 1]),
    ArrowLeft: () => select(selected.parent),
    ArrowRight: () => select(selected.children.find((child) => child.fruitful) ?? selected.children[0]),
    " ": () => fold(selected),
  }[event.key];
  if (!move || event.target === $("find") || (event.key === " " && event.target.closest("button, input, summary"))) return;
  event.preventDefault();
  move();
};
select(nodes[data.end]);
