// The requests of one call or run, each with its reply.

const REQUESTS_KEPT = 40; // version 0.1.0 dropped the rest, and did not say so

function headerLines(title, headers) {
  return headers?.length > 0 && [el("div.muted.small", title), el("pre", headers.map((header) => header.join(": ")).join("\n"))];
}

function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 120_000 ? `${+(ms / 1000).toFixed(3)} s` : `${Math.floor(ms / 60_000)} min ${+((ms % 60_000) / 1000).toFixed(3)} s`;
}

// An audited program knows its providers by their host names. A port knows the harness's servers by their roles.
function originOf(exchange, isAudit) {
  const host = exchange.headers.find(([name]) => name.toLowerCase() === "host")?.[1];
  return isAudit ? (host ?? "") : `{${exchange.origin}}`;
}

function exchangeItem(exchange, { name, number, origin, isBlamed, atMs, gapMs }) {
  const summary = el(
    "summary",
    el("div.request", number && el("span.muted", `#${number} `), el("b", exchange.method), " ", el("span.origin", origin), exchange.path),
    exchange.body && el("div.body", exchange.body),
    el("div.body", "← ", el(/^[23]\d\d$/.test(exchange.reply) ? "b.pass" : "b.warn", exchange.reply), " ", exchange.replyBody),
    exchange.resend && el("div.warn", "a library's resend"),
    exchange.malformed && el("div.warn", `malformed: ${exchange.malformed}`),
  );
  const headers = [headerLines(`Headers of ${name}`, exchange.headers), headerLines("Headers of the reply", exchange.replyHeaders)];
  const time = el("time", duration(atMs), gapMs >= 1 && el("div.small", `+${duration(gapMs)}`));
  return el(isBlamed ? "li.blamed" : "li", time, el("details", summary, headers));
}

function wire({ trace, problems, elapsedMs, answer }, isAudit) {
  if (!trace.length) return el("p.muted", "Nothing was sent.");
  const aside = (time, text) => el("li.aside", el("time", time), el("div.muted", text));
  const items = [];
  let index = 0; // as the judge counts: with those that are left out, and without resends
  for (const [place, exchange] of trace.entries()) {
    const leftOut = exchange.leftOutBefore ?? 0;
    if (leftOut) items.push(aside("⋮", `Requests left out here: ${leftOut}`));
    index += leftOut;
    const where = exchange.resend ? "the resend" : `requests[${index++}]`;
    const isBlamed = problems.some((problem) => problem.where.startsWith(where));
    const gapMs = place && !leftOut ? exchange.atMs - trace[place - 1].atMs : 0;
    // An audit counts as its timeline does: from 1, and from the time of its first request.
    const number = isAudit && !exchange.resend && index;
    const atMs = exchange.atMs - (isAudit ? trace[0].atMs : 0);
    const name = number ? `request ${number}` : where;
    items.push(exchangeItem(exchange, { name, number, origin: originOf(exchange, isAudit), isBlamed, atMs, gapMs }));
  }
  if (trace.length === REQUESTS_KEPT && !trace.some((exchange) => exchange.leftOutBefore)) {
    items.push(aside("⋮", `A report keeps ${REQUESTS_KEPT} requests, so later ones may be left out.`));
  }
  if (!isAudit) {
    items.push(aside(duration(Math.max(elapsedMs ?? 0, trace.at(-1).atMs)), answer.length ? "the port answers" : "no answer"));
  }
  return el("ol.wire", items);
}
