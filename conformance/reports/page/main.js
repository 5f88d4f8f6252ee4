// Ties the controls, the address and the two panels together.

const FILTERS = ["q", "verdict", "capability", "port"];
const VIEWS = new Map([["matrix", "Matrix"], ["cases", "Cases"], ...(data.changes ? [["changes", "Changes"]] : [])]);
const DEFAULTS = { ...state };

let failing = []; // [case, port] for each failure that the filters let through

const position = () => failing.findIndex(([item, port]) => item.id === state.case && port === +state.of);

function saveAddress() {
  const changed = Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]);
  try {
    history.replaceState(null, "", `#${new URLSearchParams(changed)}`);
  } catch {
    // A sandboxed frame has no address of its own.
  }
}

function showChosen() {
  drawDetail(casesById.get(state.case), +state.of, position(), failing.length);
  for (const row of document.querySelectorAll("tr.case")) row.classList.toggle("chosen", row.item?.id === state.case);
}

function choose(item, port) {
  const ports = shownPorts();
  port ??= ports.find((each) => isFailing(item.results[each])) ?? ports.find((each) => item.results[each]?.failure) ?? ports[0];
  Object.assign(state, { case: item.id, of: String(port) });
  showChosen();
  saveAddress();
  byId("detail").scrollIntoView({ block: "nearest" });
}

function step(by) {
  if (failing.length) choose(...failing.at((Math.max(position(), by > 0 ? -1 : 0) + by) % failing.length));
}

function draw() {
  const cases = filteredCases();
  const ports = shownPorts();
  failing = cases.flatMap((item) => ports.filter((port) => isFailing(item.results[port])).map((port) => [item, port]));
  if (!state.case && failing.length) Object.assign(state, { case: failing[0][0].id, of: String(failing[0][1]) });
  for (const button of byId("views").children) button.ariaPressed = String(button.value === state.view);
  drawTable(cases);
  showChosen();
}

function change(settings) {
  Object.assign(state, settings);
  draw();
  saveAddress();
}

function loadAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  for (const key in DEFAULTS) state[key] = address.get(key) ?? DEFAULTS[key];
  if (!VIEWS.has(state.view)) state.view = DEFAULTS.view;
  if (!casesById.has(state.case)) state.case = "";
  for (const key of FILTERS) {
    byId(key).value = state[key];
    byId(key).value = state[key] = byId(key).value; // a list drops a value that it does not have
  }
  draw();
}

byId("views").append(...[...VIEWS].map(([view, title]) => el("button", { value: view, onclick: () => change({ view }) }, title)));
byId("capability").append(...data.capabilities.map((name) => el("option", { value: name }, name)));
byId("port").append(...data.ports.map((name, index) => el("option", { value: index }, name)));
for (const key of FILTERS) byId(key).oninput = (event) => change({ [key]: event.target.value });

byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const now = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = now === "dark" ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { j: () => step(1), k: () => step(-1), "/": () => byId("q").focus() }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
addEventListener("hashchange", loadAddress);

byId("unscripted").remove();
document.querySelector("main").hidden = false;
loadAddress();
