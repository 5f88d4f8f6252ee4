// The list: a view's groups, as the filters leave them, with the cases of the one that is open.
// An entry is a case in a group: {id, of, group}, where `of` names the port whose result it opens.

const TOPICS_SHOWN = 4;

const shownPorts = (state) => (state.port ? [state.port] : data.ports);

function searchText(item) {
  const said = (result) => [result?.reason, result?.harms, result?.risks, result?.failure?.problems.map(Object.values)];
  item.text ??= [item.id, item.rules, item.results.map(said)].flat(4).join("\n").toLowerCase();
  return item.text;
}

// A word is found in a case or in the text of its rules. A rule's id matches whole, so ID-1 is not ID-10.
function wordTest(word) {
  if (rules.has(word.toUpperCase())) return (item) => item.rules.includes(word.toUpperCase());
  const saying = new Set(data.rules.filter(([, text]) => text.toLowerCase().includes(word)).map(([id]) => id));
  return (item) => searchText(item).includes(word) || item.rules.some((id) => saying.has(id));
}

function hasVerdict(id, port, verdict) {
  if (verdict !== "disagree") return !verdict || resultOf(id, port)?.status === verdict;
  const judged = cases.get(id).results.filter((result) => result && result.status !== "unsupported");
  return new Set(judged.map((result) => result.status === "pass")).size > 1;
}

function worstPort(id, ports) {
  const order = [...statusWords.keys(), undefined];
  const rank = (port) => order.indexOf(resultOf(id, port)?.status);
  return ports.toSorted((a, b) => rank(a) - rank(b))[0];
}

// Each group gains `shown`: its entries that pass the filters. A rule that is searched for comes first.
function filteredGroups(state) {
  const tests = state.q.toLowerCase().split(/\s+/).filter(Boolean).map(wordTest);
  const passing = (entry, group) => {
    const item = cases.get(entry.id);
    if ((state.capability && item.capability !== state.capability) || !tests.every((test) => test(item))) return [];
    const own = entry.of === undefined ? data.ports.filter((port) => resultOf(item.id, port)) : [entry.of];
    const ports = own.filter((port) => (!state.port || port === state.port) && hasVerdict(item.id, port, state.verdict));
    return ports.length ? [{ ...entry, of: worstPort(item.id, ports), group }] : [];
  };
  const isSought = (group) => group.key === state.q.trim().toUpperCase();
  return views
    .get(state.view)
    .map((group) => ({ ...group, shown: group.entries.flatMap((entry) => passing(entry, group)) }))
    .filter((group) => group.shown.length)
    .sort((a, b) => isSought(b) - isSought(a));
}

// It counts the whole group, whatever the filters hide.
function tallyCell(group, port) {
  const found = Map.groupBy(group.entries, (entry) => resultOf(entry.id, port)?.status);
  const lines = data.statuses
    .filter(([status]) => found.has(status) && status !== "unsupported")
    .map(([status, words]) => el(`div.${status}`, `${found.get(status).length} ${words}`));
  return el("td", lines.length ? lines : el("span.muted", "–"));
}

function topicCounts(topics, isOpen) {
  const listed = isOpen || topics.length <= TOPICS_SHOWN + 1 ? topics : topics.slice(0, TOPICS_SHOWN);
  const rest = topics.length - listed.length;
  const counts = listed.map(([topic, count]) => el("span", topic, " ", el("b", String(count))));
  return el("div.topics", counts, rest > 0 && el("span.muted", `${rest} more topics`));
}

function groupRow(group, state) {
  const isOpen = group.key === state.group;
  const ports = shownPorts(state);
  const rule = group.rule ?? group.key;
  const label = [
    el("div", el(`b.${group.status ?? "title"}`, group.title), data.ports.length > 1 && group.port && ` in ${group.port}`),
    group.summary && el("div.text", group.summary),
    rules.has(rule) && el("div.text.muted", ruleText(rule)),
    group.topics && topicCounts(group.topics, isOpen),
    group.shown.length < group.entries.length && el("div.small.muted", `${group.shown.length} of its ${group.entries.length} cases shown`),
  ];
  const button = el("button", { ariaExpanded: String(isOpen), tabIndex: -1 }, label);
  const onclick = () => go({ group: isOpen ? "" : group.key, case: "", of: "" });
  const hasTallies = !group.status;
  const head = el("th", { scope: "row", colSpan: hasTallies ? 1 : ports.length + 1 }, button);
  return el(isOpen ? "tr.group.open" : "tr.group", { key: group.key, onclick }, head, hasTallies && ports.map((port) => tallyCell(group, port)));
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
  const button = el("button", { tabIndex: -1 }, entry.id, entry.move && el("div.muted", entry.move));
  return el("tr.case", { entry, onclick: () => choose(entry) }, el("th", { scope: "row" }, button), cells);
}

function drawList(groups, state) {
  const rowsOf = (group) => [groupRow(group, state), group.key === state.group && group.shown.map((entry) => caseRow(entry, state))];
  const head = el("tr", el("th"), shownPorts(state).map((port) => el("th", { scope: "col", title: visible(port) }, port)));
  const hasColumns = data.ports.length > 1 && groups.some((group) => !group.status || group.key === state.group);
  const table = el("table", hasColumns && el("thead", head), el("tbody", groups.map(rowsOf)));
  fill("results", groups.length ? table : el("p.empty", "Nothing matches."));
  const shown = new Set(groups.flatMap((group) => group.shown.map((entry) => entry.id)));
  fill("shown", `${shown.size} of ${cases.size} cases`);
}

// Marks the chosen row. It returns the list's one stop for the Tab key; the arrow keys move on from there.
function markRow(entry, groupKey) {
  const rows = [...byId("results").querySelectorAll("tbody tr")];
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
  const row = event.target.closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  event.target.tabIndex = -1;
  Object.assign(next.querySelector("button"), { tabIndex: 0 }).focus();
};
