// The list of turns, or of a log's lines, a page at a time.
const PAGE = 40;
const list = byId("turns");

// The present list: its filters, its rows so far, and how many of its `total` have been `fetched`.
let listing;

// Going from row to row stays in a seat's view.
const rowRoute = ({ condition, trial, round, seat, event }) => trialRoute({ condition, trial, round, seat, event, as: here().get("as") });

// A row is a turn or, for a mark, one observation of its metric, which may be of a round or a trial.
function listed({ condition, trial, round, seat, other_seat, value, turn, lines, ...row }, state) {
  const model = turn?.model ?? row.model; // A metric may credit the other seat's model with this turn.
  const place = Object.entries({ trial, round, seat }).filter(([, at]) => at).map((pair) => pair.join(" "));
  const metric = data.metrics[state.get("metric")];
  const counts = metric && `${metric.label}${other_seat ? ` ${state.get("metric") === "misreport" ? "about" : "towards"} seat ${other_seat}` : ""}: ${metric.counts ? (value ? "yes" : "no") : number(value)}`;
  return html("li", {}, html(
    "a",
    { href: rowRoute({ condition, trial, round, seat }) },
    html("small", {}, [condition, ...place].join(" · "), counts && [" · ", html("b", {}, counts)]),
    model && [dot(model), html("b", {}, html("bdi", {}, model))],
    turn && [` ${movesOf(turn).map((pair) => pair.join(" ")).join(", ")} `, lieTags(turn), excerpt(lines, searched(state))],
  ));
}

function listedLine(row, state) {
  const [[line], [speaker, model], wanted] = [row.lines, row.actor ?? [], searched(state)];
  const place = present([row.title, line.round !== null && `${roundWord()} ${line.round}`, !data.has_conversations && model]).join(" · ");
  const text = line.text && (isProse(line) ? quoted(clipped(line.text, wanted)) : html("code", {}, clipped(line.text, wanted)));
  return html("li", {}, html(
    "a",
    { href: rowRoute(row) },
    html("small", {}, highlighted(place, wanted)),
    speaker && [html("b", {}, html("bdi", {}, highlighted(speaker, wanted))), " "],
    [html("bdi", {}, clipped(line.words, wanted)), " ", text],
    line.marks.map((mark) => [" ", badge(mark), " ", html("bdi", {}, clipped(mark.reason, wanted))]),
  ));
}

function summary({ total, hits, rows }, state) {
  const metric = data.metrics[state.get("metric")];
  const noun = rowNoun(rows, state);
  const sample = data.command ? " in the sampled transcripts" : "";
  const whole = sample && Number(state.get("total")) ? `, of ${Number(state.get("total")).toLocaleString("en")} in the whole run` : "";
  const order = hits && hits < total ? `, which ${hits === 1 ? "is" : "are"} listed first` : "";
  const fault = data.has_conversations ? "a fault" : "a broken promise or a false statement";
  const what = data.is_log ? hits > 0 && `There is ${fault}` : metric?.counts && total > 0 && capital(metric.label);
  const events = what ? ` ${what} in ${counted(hits, noun)}${order}.` : "";
  return `${counted(total, noun)}${sample}${whole}.${events}`;
}
function rowNoun(rows, state) {
  if (data.is_log) return "line";
  return !state.has("metric") || rows.every(({ round, seat, other_seat }) => round && seat && !other_seat) ? "turn" : "observation";
}

// The count is always the latest. A notice offers the rows that have come since the list was made.
function showCount(found) {
  const added = found.total - listing.madeWith;
  byId("matches").textContent = summary(found, listing.state);
  byId("added").textContent = added > 0 ? `Show the list with ${counted(added, `new ${rowNoun(found.rows, listing.state)}`)}` : "";
}

// A run that plays adds rows anywhere, so a later page may repeat some that are `seen`.
function extendList(found) {
  const { state, rows, seen } = listing;
  const key = ({ condition, trial, round, seat, event, model, other_seat }) => JSON.stringify([condition, trial, round, seat, event, model, other_seat]);
  const fresh = found.rows.filter((row) => !seen.has(key(row))); // A turn of several messages has a row for each.
  for (const row of fresh) seen.add(key(row));
  list.children[rows.length]?.remove();
  rows.push(...fresh);
  listing.fetched += found.rows.length;
  listing.total = found.total;
  const click = async () => {
    const [mine, index] = [listing, rows.length];
    await showMore();
    if (mine === listing) (list.children[index] ?? list.lastChild).firstChild.focus();
  };
  list.append(...fresh.map((row) => (data.is_log ? listedLine : listed)(row, state)));
  if (hasMore()) list.append(html("li", {}, html("button", { click }, "Show more")));
  showCount(found);
  showSteps();
}
const hasMore = () => listing.fetched < listing.total;

// Whether the next page came. Whoever asks while it is on its way waits for the same one.
function showMore() {
  const mine = listing;
  const load = async () => {
    const [found, error] = await source.turns(mine.state, mine.fetched).then((page) => [page], (failure) => [null, failure]);
    mine.coming = null;
    if (mine !== listing) return false;
    if (error) byId("matches").textContent = error.message;
    else extendList(found);
    return !error;
  };
  return (mine.coming ??= load());
}

function clearList() {
  listing = null;
  fill(list);
  fill(byId("added"));
  list.ariaBusy = false;
  showSteps();
}

function startList(found, state) {
  clearList();
  listing = { state, rows: [], seen: new Set(), fetched: 0, madeWith: found.total };
  extendList(found);
  list.scrollTop = 0; // Only now: an empty list is not laid out, and would keep its old offset.
}

const placeInList = () => ({ rows: listing?.rows.length ?? 0, top: list.scrollTop });
async function returnToList({ rows, top }) {
  await shown.list.ready;
  const mine = listing;
  if (!mine) return;
  while (mine.rows.length < rows && hasMore() && (await showMore()));
  if (mine === listing) list.scrollTop = top;
}
