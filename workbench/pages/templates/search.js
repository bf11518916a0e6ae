// The search tree, and what the step to each node has changed.
const nodes = data.nodes.map(([parent, cxn, changed, touched, meaning], id) => (
  { id, parent, cxn: data.constructions[cxn], changed, touched, meaning, children: [], ending: data.endings[id] }));
for (const node of nodes) {
  node.parent = nodes[node.parent];
  node.depth = node.parent ? node.parent.depth + 1 : 0;
  node.parent?.children.push(node);
}
const SIGNS = { solution: "✓", repeat: "=", "dead-end": "×", open: "…" };
const MAX_INDENT = 12;
const selected = () => nodes[state.node] ?? nodes[current().node];

function path(node) {
  const found = [];
  for (; node; node = node.parent) found.push(node);
  return found.reverse();
}

function unitsAt(node) {
  return new Map(path(node).flatMap((step) => step.changed).map(([name, id]) => [name, data.units[id]]));
}

// The tree is a list of rows, indented only where it branches.
const listed = [];

function listNodes() {
  const stack = nodes.filter((node) => !node.parent).map((node) => [node, 0]).reverse();
  while (stack.length) {
    const [node, indent] = stack.pop();
    const opens = node.children.length && (!node.parent || node.parent.children.length > 1);
    const reading = readings.length > 1 && readings.find((one) => one.node === node.id);
    node.sign = SIGNS[node.ending?.[0]] ?? (opens ? "▾" : "│");
    node.row = make("div", {
      id: `node-${node.id}`, class: `row ${node.ending?.[0] ?? ""}`, role: "treeitem", "aria-level": node.depth + 1,
      style: `padding-left: ${4 + 8 * Math.min(indent, MAX_INDENT)}px`,
    }, make("span", {}, node.sign), node.cxn ? `${node.depth} ${node.cxn[0]}` : "start", reading ? ` (${reading.number})` : "");
    node.row.onclick = (event) => (event.target === node.row.firstChild ? fold(node) : select(node));
    listed.push(node);
    for (const child of [...node.children].reverse()) stack.push([child, indent + (node.children.length > 1)]);
  }
  $("tree").append(...listed.map((node) => node.row));
}

function fold(node) {
  node.folded = !node.folded && node.children.length > 0;
  shownStep = undefined;
  select(node);
}

// If the node does not lead to the current reading, one that it leads to becomes current.
function select(node) {
  if (!node) return;
  const leads = (reading) => path(nodes[reading.node])[node.depth] === node;
  go({ node: node.id, reading: (leads(current()) ? current() : readings.find(leads) ?? current()).number });
}

function setUpSearch() {
  $("open").onchange = () => {
    shownStep = undefined;
    render();
  };
  $("find").onkeydown = (event) => {
    if (event.key !== "Enter") return;
    const wanted = $("find").value.toLowerCase(), at = listed.indexOf(selected()) + 1;
    const found = [...listed.slice(at), ...listed.slice(0, at)].find((node) => node.cxn?.[0].includes(wanted));
    $("find").className = found ? "" : "bad";
    select(found);
  };
  $("tree").onkeydown = (event) => {
    const node = selected(), rows = listed.filter((other) => !other.row.hidden), at = rows.indexOf(node);
    const page = Math.floor($("tree").clientHeight / node.row.offsetHeight);
    const to = (row) => () => select(rows[Math.max(0, Math.min(row, rows.length - 1))]);
    const move = {
      ArrowUp: to(at - 1), ArrowDown: to(at + 1), PageUp: to(at - page), PageDown: to(at + page), Home: to(0), End: to(Infinity),
      ArrowLeft: () => select(node.parent),
      ArrowRight: () => select(node.children.find((child) => child.row.matches(".on-path")) ?? node.children[0]),
      " ": () => fold(node),
    }[event.key];
    if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    move();
  };
}

let shownStep; // the node whose step the panes now show

function showSearch() {
  if (!listed.length) listNodes();
  const node = selected();
  if (node !== shownStep) showStep(shownStep = node);
  for (const id of ["structure", "so-far", "construction"]) panes.get(id).resize();
}

function showStep(node) {
  const onPath = new Set(path(nodes[current().node]));
  for (const above of path(node.parent)) above.folded = false;
  for (const other of listed) {
    const { row, parent, folded, sign } = other, hidden = Boolean(parent && (parent.folded || parent.row.hidden));
    if (row.hidden !== hidden) row.hidden = hidden;
    if (row.firstChild.textContent !== (folded ? "▸" : sign)) row.firstChild.textContent = folded ? "▸" : sign;
    row.classList.toggle("on-path", onPath.has(other));
  }
  $("tree").querySelector("[aria-selected]")?.removeAttribute("aria-selected");
  node.row.setAttribute("aria-selected", true);
  $("tree").setAttribute("aria-activedescendant", node.row.id);
  node.row.scrollIntoView({ block: "nearest" });
  $("step").textContent = node.cxn ? `Step ${node.depth}: ${node.cxn[0]}` : "The initial structure";
  $("ending").textContent = node.ending?.[1] ?? "";
  $("ending").className = node.ending?.[0] ?? "";
  $("source").textContent = node.cxn?.[1] ?? "";
  panes.get("construction").sheet.replaceChildren(make("pre", {}, node.cxn?.[2] ?? ""));
  panes.get("so-far").sheet.replaceChildren(...meaningSoFar(node));
  panes.get("structure").sheet.replaceChildren(...structure(node));
  for (const [id, news] of [["structure", ".touched"], ["so-far", ".added, .bound"], ["construction", "pre"]]) {
    const pane = panes.get(id), first = pane.sheet.querySelector(news);
    pane.resize();
    pane.port.scrollTo(0, Math.max(0, (first?.offsetTop ?? 0) * pane.scale - 30));
  }
}

const predicatesAt = (node) => data.meanings[node.meaning].flatMap((row) => row.slice(1));

// A predicate that its unit already had is not new, though its variables may have been bound.
function meaningSoFar(node) {
  const before = new Map(predicatesAt(node.parent ?? node).map((number) => {
    const [text, ...source] = data.predicates[number];
    return [String(source), text];
  }));
  return data.meanings[node.meaning].map(([depth, ...numbers]) => make("div",
    { class: "outline", style: `margin-left: ${Math.min(depth, 2 * MAX_INDENT)}ch` },
    numbers.flatMap((number) => {
      const [text, ...source] = data.predicates[number], earlier = before.get(String(source));
      return [predicate(number, earlier === undefined ? "added" : earlier === text ? "" : "bound"), " "];
    })));
}

// Whether a row is an earlier one with some of its variables bound, perhaps to whole lists.
// So (args (?x (a b))) is an instance of (args (?x ?y)).
function isInstance([feature, value], [earlierFeature, earlier]) {
  const [now, before] = [value, earlier].map((text) => text.split(TOKEN).flatMap(
    (part, i) => (i % 2 ? [part] : part.match(/[()]/g) ?? [])));
  let at = 0;
  return feature === earlierFeature && before.every((token) => {
    if (!token.startsWith("?")) return token === now[at++];
    let depth = 0;
    do depth += { "(": 1, ")": -1 }[now[at++]] ?? 0; while (depth > 0 && at < now.length);
    return depth === 0;
  }) && at === now.length;
}

function changes(rows, old) {
  const had = new Set(old.map(String)), has = new Set(rows.map(String));
  const gone = old.filter((row) => !has.has(String(row)));
  const marked = rows.map((row) => {
    if (had.has(String(row))) return [row, ""];
    const open = gone.findIndex((earlier) => isInstance(row, earlier));
    if (open >= 0) gone.splice(open, 1);
    return [row, open >= 0 ? "bound" : "added"];
  });
  for (const row of gone.reverse()) {
    marked.splice(Math.max(marked.findIndex(([other]) => other[0] === row[0]), 0), 0, [row, "removed"]);
  }
  return marked;
}

function features(marked) {
  return make("table", {}, marked.map(([[feature, value], kind], i) => make("tr", { class: kind },
    make("td", {}, i && marked[i - 1][0][0] === feature ? "" : feature), make("td", {}, term(value)))));
}

function structure(node) {
  const now = unitsAt(node), before = node.parent ? unitsAt(node.parent) : now;
  const places = new Map(), drawn = new Set();

  function place(name) {
    if (!places.has(name)) {
      places.set(name, Infinity); // units may list each other in a circle
      const [, children, own] = now.get(name) ?? [[], []];
      places.set(name, Math.min(own ?? Infinity, ...children.map(place)));
    }
    return places.get(name);
  }
  const inOrder = (names) => [...names].sort((a, b) => place(a) - place(b) || 0);

  function box(name) {
    const [rows] = now.get(name), marked = changes(rows, before.get(name)?.[0] ?? []);
    const words = rows.flatMap(([feature, value]) => (
      feature === "form" && name !== "root" ? value.match(/"(?:[^"\\]|\\.)*"/g) ?? [] : []));
    const title = make("summary", { class: before.has(name) ? "" : "added", "data-unit": name }, name,
      words.map((word) => make("bdi", {}, ` ${word}`)));
    const unit = make("details", { class: node.touched.includes(name) ? "unit touched" : "unit" }, title, features(marked));
    const changed = marked.some(([[feature], kind]) => kind && kind !== "bound" && feature !== "footprints");
    unit.open = $("open").checked || !node.parent || changed;
    return unit;
  }

  function branch(name) {
    if (drawn.has(name) || !now.has(name)) return [];
    drawn.add(name);
    return [box(name), make("div", { class: "below" }, inOrder(now.get(name)[1]).flatMap(branch))];
  }

  const children = new Set([...now.values()].flatMap((unit) => unit[1]));
  const tops = inOrder(now.keys()).filter((name) => !children.has(name) && name !== "root");
  return [...tops, ...now.keys()].flatMap(branch);
}

function highlightSearch() {
  const units = chosenUnits(predicatesAt(selected()));
  light($("search"), units);
  for (const thing of $("structure").querySelectorAll(".thing.lit")) thing.closest("details").firstChild.classList.add("lit");
  for (const node of path(selected())) node.row.classList.toggle("lit", node.touched.some((name) => units.has(name)));
}
