// Ties the controls, the address and the two panels together. All is drawn from `state`, which the address holds.

const NO_FILTER = { q: "", verdict: "", capability: "", port: "" };
const NO_CHOICE = { group: "", case: "", of: "" };
const DEFAULTS = { view: [...views.keys()][0], ...NO_FILTER, ...NO_CHOICE };
const narrow = matchMedia("(max-width: 1000px)"); // as in the styles: it shows the list or one case

let state = DEFAULTS;
let groups = [];
let listed = ""; // the settings that the list was drawn for
let entries = []; // all that the filters let through
let chosen;
let lastAction;

// Beside a case, an empty group says that the case's group is closed.
function addressOf(state) {
  const isSaid = ([key, value]) => value !== DEFAULTS[key] || (key === "group" && state.case);
  return `#${new URLSearchParams(Object.entries(state).filter(isSaid))}`;
}

// A run of steps, or of typing, is one entry in the history.
function go(settings, action, clickedGroup) {
  const focused = document.activeElement;
  const wasInList = byId("results").contains(focused);
  state = { ...state, ...settings };
  settle();
  // A wide screen always shows a case, so the address names it.
  if (chosen && !state.case && !narrow.matches) state = { ...state, case: chosen.id, of: chosen.of };
  try {
    history[action && action === lastAction ? "replaceState" : "pushState"](null, "", addressOf(state));
  } catch {
    // A sandboxed frame has no address of its own.
  }
  lastAction = action;
  const row = draw(clickedGroup);
  if (wasInList) (row?.checkVisibility() ? row.querySelector("button") : byId("detail")).focus({ preventScroll: true });
  else if (focused.id) byId(focused.id)?.focus({ preventScroll: true });
}

const choose = (entry, action) => go({ group: entry.group.key, case: entry.id, of: entry.of }, action);

// To close a group leaves its case in view. A finding is told in its example, so a narrow screen goes straight there.
function toggle({ key, finding, shown }) {
  if (key === state.group) go({ group: "" }, undefined, key);
  else if (finding && narrow.matches) choose(shown[0]);
  else go({ ...NO_CHOICE, group: key }, undefined, key);
}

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
  const found = grouped.length || (!id && groups.some(({ key }) => key === group)) ? grouped : named;
  return found.find((entry) => entry.of === of) ?? found[0];
}

function whatIsGone() {
  if (!state.case) return "";
  if (!cases.has(state.case)) return `This report has no ${terms.case} ${state.case}.`;
  const isKnown = !state.of || ports.has(state.of) || chosen?.of === state.of;
  return isKnown ? "" : `This report has no ${terms.port} ${state.of}.`;
}

// Lists what `state` lets through, and finds its case.
function settle() {
  const settings = JSON.stringify({ ...state, case: "", of: "" });
  if (settings !== listed) {
    listed = settings;
    groups = filteredGroups(state);
    entries = groups.flatMap((group) => group.shown);
    drawList(groups, state);
  }
  chosen = entryFor(state, entries);
}

// It returns the row that the list is at.
function draw(clickedGroup) {
  const gone = whatIsGone();
  if (gone) chosen = undefined;
  if (chosen) drawDetail(chosen, (state.case && state.of) || chosen.of);
  else drawMessage(gone || (groups.length ? "No case of this run cites this rule." : `No ${terms.case} matches.`));

  const all = stops();
  fill("position", all.includes(chosen) && `${all.indexOf(chosen) + 1} of ${all.length}`);
  for (const button of byId("views").children) button.ariaPressed = String(button.value === state.view);
  for (const key in NO_FILTER) byId(key).value = state[key];
  document.body.classList.toggle("reading", Boolean(state.case));

  const inView = state.case || !narrow.matches ? chosen : undefined;
  const row = markRow(inView, clickedGroup ?? (inView ? undefined : state.group));
  if (state.group || clickedGroup) row?.scrollIntoView({ block: "nearest" });
  else byId("results").scrollTop = 0;
  byId("detail").scrollTop = 0;
  if (state.case && narrow.matches) scrollTo(0, 0);
  else if (state.case) byId("reader").scrollIntoView({ block: "nearest" });
  return row;
}

// A search goes to the view that has its answer, and opens the first group there.
function filter(key, value) {
  const next = { ...state, ...NO_CHOICE, [key]: value };
  if (next.view !== "changes") {
    const hasAnswer = (view) => views.has(view) && filteredGroups({ ...next, view }).length;
    const isForARule = key === "q" && rules.has(soughtRule(next));
    next.view = [isForARule && "rules", next.view, "topics", "rules"].find(hasAnswer) ?? next.view;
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
      const isClosed = address.get("group") === "" && each === state;
      state = { ...each, group: isClosed ? "" : entry.group.key };
      break;
    }
  }
  lastAction = undefined;
  settle();
  draw();
}

function addOptions(id, options) {
  byId(id).append(...options.map(([value, text]) => el("option", { value }, text)));
  byId(id).hidden = options.length < 2;
}

const statuses = new Set(data.cases.flatMap((item) => item.results.map((result) => result?.status)));
const verdicts = data.statuses.filter(([status]) => statuses.has(status));
if (data.views.changes.some(({ key }) => key === "newly failing")) verdicts.push(["newly failing", "newly failing"]);
if (ports.size > 1) verdicts.push(["disagree", `${terms.port}s disagree`]);
addOptions("verdict", verdicts);
const capabilities = data.onlyAudits ? [] : new Set(data.cases.map((item) => item.capability));
addOptions("capability", [...capabilities].map((name) => [name, name]));
addOptions("port", portNames.map((name) => [name, name]));
fill("views", [...views.keys()].map((view) => el("button", { value: view, onclick: () => go({ view, ...NO_CHOICE }) }, terms[view])));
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

// Enter goes on to what was found, where j, k and the arrows work. On a phone, that puts the keyboard away.
byId("q").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault(); // or the row's button would take it as a click
  event.target.blur();
  markRow(chosen, chosen ? undefined : state.group)?.querySelector("button").focus();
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
