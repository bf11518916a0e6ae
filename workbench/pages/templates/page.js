// What both views share: the data, the state that the address holds, and what is chosen.
// The tables of `data` are described in pages/trace.py.
// A grammar's text only ever goes into the page as text nodes.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const constants = new Set(data.constants);
const TOKEN = /("(?:[^"\\]|\\.)*"|\??\|(?:[^|\\]|\\.)*\||[^\s()]+)/;
const isThing = (token) => (token.length > 1 && token.startsWith("?")) || constants.has(token);

function make(tag, attributes = {}, ...children) {
  const element = ["svg", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat()) element.append(child);
  return element;
}

// Something that can be chosen. Its key is "?" and a variable or constant, or "@" and a unit's name.
function choice(key, attributes, ...children) {
  return make("span", { role: "button", tabindex: 0, "data-choice": key, ...attributes }, ...children);
}

function term(text) {
  return text.split(TOKEN).map((token) => (isThing(token) ? choice(`?${token}`, { class: "thing" }, token) : token));
}

function predicate(number, kind = "") {
  const [text, unit] = data.predicates[number];
  return choice(`@${unit}`, { class: `predicate ${kind}`, "data-unit": unit }, term(text));
}

// The address holds the state, so that reloading, links and the Back button work.
const state = { view: "overview", reading: 1, compare: 0, node: -1, chosen: "", large: "" };
const initial = { ...state };

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const number = (key, least, most) => {
    const value = Number(given.get(key) ?? NaN);
    return Number.isInteger(value) && value >= least && value <= most ? value : initial[key];
  };
  Object.assign(state, {
    view: given.get("view") === "search" ? "search" : "overview",
    reading: number("reading", 1, readings.length),
    compare: number("compare", 1, readings.length),
    node: number("node", 0, nodes.length - 1),
    chosen: given.get("chosen") ?? "",
    large: panes.has(given.get("large")) ? given.get("large") : "",
  });
  render();
}

function go(changes) {
  const turns = ["view", "large"].some((key) => key in changes && changes[key] !== state[key]);
  Object.assign(state, changes);
  const kept = Object.entries(state).filter(([key, value]) => value !== initial[key]);
  try {
    history[turns ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(kept)}`);
  } catch {
    // A notebook's frame has no address of its own.
  }
  render();
}

function render() {
  for (const view of ["overview", "search"]) {
    $(view).hidden = state.view !== view;
    $(`to-${view}`).setAttribute("aria-pressed", state.view === view);
  }
  $("said").textContent = current().text ?? "";
  for (const pane of panes.values()) pane.enlarge(pane.id === state.large);
  (state.view === "search" ? showSearch : showOverview)();
  highlight();
}

// The names of the units that the choice is about, among those of a reading or a step.
function chosenUnits(predicates) {
  const [kind, name] = [state.chosen[0], state.chosen.slice(1)];
  if (kind === "@") return new Set([name]);
  const holders = predicates.map((number) => data.predicates[number]);
  return new Set(holders.filter(([text]) => text.split(TOKEN).includes(name)).map(([, unit]) => unit));
}

function highlight() {
  for (const element of document.querySelectorAll(".lit, .within")) element.classList.remove("lit", "within");
  for (const element of document.querySelectorAll(".thing")) {
    element.classList.toggle("lit", element.dataset.choice === state.chosen);
  }
  $("choice").hidden = !state.chosen;
  $("choice").querySelector("b").textContent = state.chosen.slice(1);
  (state.view === "search" ? highlightSearch : highlightOverview)();
}

function light(scope, units, kind = "lit") {
  for (const element of scope.querySelectorAll("[data-unit]")) {
    // Where a variable is chosen, only the predicates that have it are lit.
    const spared = state.chosen[0] === "?" && element.matches(".predicate") && !element.querySelector(".lit");
    if (units.has(element.dataset.unit) && !spared) element.classList.add(kind);
  }
}

function choose(event) {
  const element = event.target.closest("[data-choice]");
  if (!element || (event.type === "click" && !getSelection().isCollapsed)) return;
  event.preventDefault();
  const key = element.dataset.choice, changes = { chosen: key === state.chosen ? "" : key };
  // A unit's name holds within its reading, so the one that was compared becomes the main one.
  const other = key[0] === "@" && element.closest("[data-reading]")?.dataset.reading == state.compare;
  go(other ? { chosen: key, reading: state.compare, compare: state.reading } : changes);
  // If what had the focus is gone, the focus moves to the same thing elsewhere.
  const alike = [...document.querySelectorAll("[data-choice]")].filter((one) => one.dataset.choice === key);
  if (!element.offsetParent) alike.find((one) => one.offsetParent)?.focus();
}

function start() {
  setUpOverview();
  setUpSearch();
  $("to-overview").onclick = () => go({ view: "overview", large: "" });
  $("to-search").onclick = () => go({ view: "search", large: "" });
  $("choice").querySelector("button").onclick = () => go({ chosen: "" });
  document.addEventListener("click", choose);
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter" || event.key === " ") choose(event);
    if (event.key === "Escape" && event.target !== $("find")) go(state.large ? { large: "" } : { chosen: "" });
  });
  addEventListener("hashchange", readAddress);
  addEventListener("resize", render);
  readAddress();
}
