// The list: a view's groups, as the filters leave them, with the cases of the one that is open.

const TOPICS_SHOWN = { closed: 3, open: 12 };

const shownPorts = (state) => (state.port ? [state.port] : portNames);
const listedRows = () => [...byId("results").querySelectorAll("tr.group, tr.case")];

// It counts the whole group, whatever the filters hide.
function tallyCell(group, port) {
  const found = Map.groupBy(group.entries, (entry) => resultOf(entry.id, port)?.status);
  const lines = data.statuses
    .filter(([status]) => found.has(status) && status !== "unsupported")
    .map(([status, words]) => el(`div.${status}`, `${found.get(status).length} ${words}`));
  return el("td", lines.length ? lines : el("span.muted", "–"));
}

function topicCounts(topics, isOpen) {
  const most = TOPICS_SHOWN[isOpen ? "open" : "closed"];
  const listed = topics.length <= most + 1 ? topics : topics.slice(0, most);
  const rest = topics.length - listed.length;
  const counts = listed.map(([topic, count]) => el("span", topic, " ", el("b", String(count))));
  return el("div.topics", counts, rest > 0 && el("span.muted", `${rest} more topics`));
}

// What has changed since the earlier run. In the view of the changes, the titles say it.
function changesOf(entry, state) {
  const names = entry.of === undefined ? shownPorts(state) : [entry.of];
  return state.view === "changes" ? [] : [...new Set(names.map((port) => resultOf(entry.id, port)?.change?.kind))].filter(Boolean);
}

function changeCounts(group, state) {
  const kinds = Map.groupBy(group.entries.flatMap((entry) => changesOf(entry, state)), (kind) => kind);
  return [...kinds].map(([kind, all]) => changeBadge(kind, `${all.length} ${kind}`));
}

function causeLink(cause) {
  const onclick = () => go({ view: "causes", ...NO_FILTER, ...NO_CHOICE, group: cause.key });
  return el("p", "It names a cause: ", el("button.link", { onclick }, `${cause.title} in ${cause.port}`));
}

const ruleOf = (group, state) => rules.get(state.view === "rules" ? group.key : group.rule);
const topicsOf = (group, isOpen) => group.topics && !group.finding && topicCounts(group.topics, isOpen);

// What an open group says at length. It is not in the group's button, so that its text can be selected.
function aboutRow(group, state) {
  const [rule, topics] = [ruleOf(group, state), topicsOf(group, true)];
  const isOfARule = rule && !group.status;
  const ofARule = isOfARule && [!group.entries.length && el("p.why", whyNoCase(rule.id)), causesNamedBy(rule.id).map(causeLink)];
  const content = el("div", rule && wholeRule(rule.id), ofARule, topics);
  return (rule || topics) && el("tr.about", el("td", { colSpan: shownPorts(state).length + 1 }, content));
}

function groupRow(group, state) {
  const isOpen = group.key === state.group;
  const names = shownPorts(state);
  const rule = ruleOf(group, state);
  const [namedCause] = state.view === "rules" ? causesNamedBy(group.key) : [];
  const title = [group.finding && findingBadge(group.finding), el(`b.${group.finding ? "title" : (group.status ?? "title")}`, group.title)];
  const whose = ports.size > 1 && group.port && `in ${group.port}`;
  const label = [
    el("div", spaced(title, whose, namedCause && badge(namedCause.status, "a cause"), changeCounts(group, state))),
    group.summary && el("div.text", group.summary),
    group.finding && findingInBrief(group.finding),
    rule && !isOpen && el("div.text.muted", inline(rule.text)),
    !isOpen && topicsOf(group, false),
    group.shown.length < group.entries.length && el("div.small.muted", `${group.shown.length} of its ${group.entries.length} ${terms.case}s shown`),
  ];
  const button = el("button", { ariaExpanded: String(isOpen), tabIndex: -1 }, label);
  const hasTallies = !group.status;
  const head = el("th", { scope: "row", colSpan: hasTallies ? 1 : names.length + 1 }, button);
  const settings = { key: group.key, onclick: () => toggle(group) };
  return el(isOpen ? "tr.group.open" : "tr.group", settings, head, hasTallies && names.map((port) => tallyCell(group, port)));
}

function caseRow(entry, state) {
  const cells = shownPorts(state).map((port) => {
    const result = resultOf(entry.id, port);
    const title = visible(`${port}: ${statusWords.get(result?.status) ?? "not run"}`);
    const onclick = (event) => {
      event.stopPropagation();
      choose({ ...entry, of: port });
    };
    return el("td", el("button", { title, ariaLabel: title, tabIndex: -1, onclick }, mark(result)));
  });
  const when = resultOf(entry.id, entry.of)?.when;
  const changes = changesOf(entry.group.port ? entry : { id: entry.id }, state).map((kind) => [" ", changeBadge(kind)]);
  const label = [when && el("div.when", when), el(when ? "code.muted" : "code", entry.id), changes, entry.move && el("div.muted", entry.move)];
  return el("tr.case", { entry, onclick: () => choose(entry) }, el("th", { scope: "row" }, el("button", { tabIndex: -1 }, label)), cells);
}

function emptyList(state) {
  const { text, offer, settings } = whyNothing(state);
  return el("div.empty", el("p", text), offer && el("button", { onclick: () => go({ ...settings, ...NO_CHOICE }) }, offer));
}

function drawList(groups, state) {
  const rowsUnder = (group) => [aboutRow(group, state), group.shown.map((entry) => caseRow(entry, state))];
  const rowsOf = (group) => [groupRow(group, state), group.key === state.group && rowsUnder(group)];
  const head = el("tr", el("th"), shownPorts(state).map((port) => el("th", { scope: "col", title: visible(port) }, port)));
  const hasColumns = ports.size > 1 && groups.some((group) => !group.status || group.key === state.group);
  fill("results", groups.length ? el("table.list", hasColumns && el("thead", head), el("tbody", groups.map(rowsOf))) : emptyList(state));
  const shown = new Set(groups.flatMap((group) => group.shown.map((entry) => entry.id)));
  fill("shown", `${shown.size} of ${counted(cases.size, terms.case)}`);
}

// Marks the chosen row. It returns the list's one stop for the Tab key; the arrow keys move on from there.
function markRow(entry, groupKey) {
  const rows = listedRows();
  const rowOfGroup = (key) => rows.find((row) => key && row.key === key);
  const chosen = entry && (rows.find((row) => row.entry === entry) ?? rowOfGroup(entry.group.key));
  const stop = rowOfGroup(groupKey) ?? chosen ?? rows[0];
  for (const row of rows) {
    row.classList.toggle("chosen", row === chosen);
    row.querySelector("button").tabIndex = row === stop ? 0 : -1;
  }
  return stop;
}

byId("results").onkeydown = (event) => {
  const row = event.target.closest("tr.group, tr.case");
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const rows = listedRows();
  const next = row && by && rows[rows.indexOf(row) + by];
  if (!next) return;
  event.preventDefault();
  row.querySelector("button").tabIndex = -1;
  Object.assign(next.querySelector("button"), { tabIndex: 0 }).focus();
};
