// Ties the controls, the address and the two panels together. All is drawn from `state`, which the address holds.

const NO_FILTER = { q: "", verdict: "", capability: "", port: "" };
const NO_CHOICE = { group: "", case: "", of: "" };
const DEFAULTS = { view: data.views[0][0], ...NO_FILTER, ...NO_CHOICE };

let state = DEFAULTS;
let groups = [];
let listed = ""; // the settings that the list was drawn for
let entries = []; // all that the filters let through
let chosen;
let lastAction;

// A run of steps, or of typing, is one entry in the history.
function go(settings, action) {
  const clicked = document.activeElement.closest("tr")?.key;
  state = { ...state, ...settings };
  const address = `#${new URLSearchParams(Object.entries(state).filter(([key, value]) => value !== DEFAULTS[key]))}`;
  try {
    history[action && action === lastAction ? "replaceState" : "pushState"](null, "", address);
  } catch {
    // A sandboxed frame has no address of its own.
  }
  lastAction = action;
  draw(state.case ? undefined : clicked);
}

const choose = (entry, action) => go({ group: entry.group.key, case: entry.id, of: entry.of }, action);

// Steps skip what passed, unless that is all there is, or it is a change.
function stops() {
  const notable = entries.filter((entry) => entry.move || isNotable(resultOf(entry.id, entry.of)));
  return notable.length ? notable : entries;
}

function step(by) {
  if (chosen && !byId("detail").checkVisibility()) return choose(chosen, "step");
  const all = new Set(stops());
  const from = entries.indexOf(chosen);
  const after = [...entries.slice(from + 1), ...entries.slice(0, from + 1)].filter((entry) => all.has(entry));
  const next = by > 0 ? after[0] : (after.findLast((entry) => entry !== chosen) ?? chosen);
  if (next) choose(next, "step");
}

// The entry that the address names; or, if it names no case, the first of the open group or of all.
function entryFor({ group, case: id, of }, among) {
  const named = among.filter((entry) => !id || entry.id === id);
  const grouped = named.filter((entry) => entry.group.key === group);
  const found = grouped.length ? grouped : named;
  return found.find((entry) => entry.of === of) ?? found[0];
}

function whatIsGone() {
  if (!state.case) return "";
  if (!cases.has(state.case)) return `This report has no case ${state.case}.`;
  const isKnown = !state.of || data.ports.includes(state.of) || chosen?.of === state.of;
  return isKnown ? "" : `This report has no port ${state.of}.`;
}

function draw(clickedGroup) {
  const focused = document.activeElement;
  const wasInList = byId("results").contains(focused);
  const settings = JSON.stringify({ ...state, case: "", of: "" });
  if (settings !== listed) {
    listed = settings;
    groups = filteredGroups(state);
    entries = groups.flatMap((group) => group.shown);
    drawList(groups, state);
  }
  chosen = entryFor(state, entries);
  const gone = whatIsGone();
  if (gone) chosen = undefined;
  if (chosen) drawDetail(chosen, (state.case && state.of) || chosen.of);
  else drawMessage(gone || "No case matches.");

  const all = stops();
  fill("position", all.includes(chosen) && `${all.indexOf(chosen) + 1} of ${all.length}`);
  for (const button of byId("views").children) button.ariaPressed = String(button.value === state.view);
  for (const key in NO_FILTER) byId(key).value = state[key];
  document.body.classList.toggle("reading", Boolean(state.case));

  const row = markRow(chosen, clickedGroup);
  if (wasInList) (row?.checkVisibility() ? row.querySelector("button") : byId("detail")).focus({ preventScroll: true });
  else if (focused.id) byId(focused.id)?.focus({ preventScroll: true });
  if (state.group || clickedGroup) row?.scrollIntoView({ block: "nearest" });
  else byId("results").scrollTop = 0;
  byId("detail").scrollTop = 0;
  if (state.case) byId("detail").parentElement.scrollIntoView({ block: "start" });
}

// A search goes to the view that has its answer, and opens the first group there.
function filter(key, value) {
  const next = { ...state, ...NO_CHOICE, [key]: value };
  if (next.view !== "changes") {
    if (key === "q" && rules.has(value.trim().toUpperCase())) next.view = "rules";
    else if (!filteredGroups(next).length) next.view = "topics";
  }
  if (next.q) next.group = filteredGroups(next)[0]?.key ?? "";
  go(next, key === "q" ? "typing" : undefined);
}

// A link may come from an earlier report, where its case had another id, cause or verdict.
function loadAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  state = Object.fromEntries(Object.entries(DEFAULTS).map(([key, value]) => [key, address.get(key) ?? value]));
  if (!views.has(state.view)) state.view = DEFAULTS.view;
  for (const key of ["verdict", "capability", "port"]) {
    if (![...byId(key).options].some((option) => option.value === state[key])) state[key] = "";
  }
  if (!cases.has(state.case)) state.case = data.cases.find((item) => item.former_ids.includes(state.case))?.id ?? state.case;
  if (cases.has(state.case)) {
    const unfiltered = ["topics", "changes"].filter((view) => views.has(view)).map((view) => ({ ...state, ...NO_FILTER, view }));
    for (const each of [state, ...unfiltered]) {
      const entry = entryFor(each, filteredGroups(each).flatMap((group) => group.shown));
      if (!entry) continue;
      state = { ...each, group: entry.group.key };
      break;
    }
  }
  lastAction = undefined;
  draw();
}

function addOptions(id, options) {
  byId(id).append(...options.map(([value, text]) => el("option", { value }, text)));
  byId(id).hidden = options.length < 2;
}

const statuses = new Set(data.cases.flatMap((item) => item.results.map((result) => result?.status)));
const verdicts = data.statuses.filter(([status]) => statuses.has(status));
addOptions("verdict", data.ports.length > 1 ? [...verdicts, ["disagree", "ports disagree"]] : verdicts);
addOptions("capability", [...new Set(data.cases.map((item) => item.capability))].map((name) => [name, name]));
addOptions("port", data.ports.map((name) => [name, name]));
fill("views", [...views.keys()].map((view) => el("button", { value: view, onclick: () => go({ view, ...NO_CHOICE }) }, view)));
for (const key in NO_FILTER) byId(key).oninput = (event) => filter(key, event.target.value);

byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);
byId("close").onclick = () => {
  const left = chosen;
  go({ case: "", of: "" });
  chosen = left;
  markRow(left)?.querySelector("button").focus();
};
byId("skip").onclick = () => {
  if (chosen && !state.case) choose(chosen);
  byId("detail").focus();
};
byId("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const now = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = now === "dark" ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { j: () => step(1), k: () => step(-1), "/": () => byId("q").focus() }[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
});
addEventListener("popstate", loadAddress);

byId("unscripted").remove();
for (const part of document.querySelectorAll("main, #skip, #theme")) part.hidden = false;
loadAddress();
