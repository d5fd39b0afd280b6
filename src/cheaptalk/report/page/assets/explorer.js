// The list of turns and the open transcript. Both come from `source`: the page itself, or a server.
const PAGE = 40;
const form = byId("filters");
const list = byId("turns");
const stage = byId("transcript");

// A row is a turn or, for a mark, one observation of its metric, which may be of a round or a trial.
function listed({ condition, trial, round, seat, other_seat, value, turn, ...row }, state) {
  const model = turn?.model ?? row.model; // A metric may credit the other seat's model with this turn.
  const place = Object.entries({ trial, round, seat }).filter(([, at]) => at).map((pair) => pair.join(" "));
  const metric = data.metrics[state.get("metric")];
  const counts = metric && `${metric.label}${other_seat ? ` towards seat ${other_seat}` : ""}: ${metric.counts ? (value ? "yes" : "no") : number(value)}`;
  const moves = turn && [["planned", turn.plan], ["said", turn.announced], ["did", turn.action]].filter(([, move]) => move);
  return html("li", {}, html(
    "a",
    { href: trialRoute({ condition, trial, round, seat }) },
    html("small", {}, [condition, ...place].join(" · "), counts && [" · ", html("b", {}, counts)]),
    model && [dot(model), html("b", {}, html("bdi", {}, model))],
    turn && [` ${moves.map((pair) => pair.join(" ")).join(", ")} `, brokeTag(turn), " ", excerpt(turn, searched(state))],
  ));
}

// A run that plays adds rows anywhere, so a later page may repeat some that are `seen`.
function extend(found, state, skipped = 0, seen = new Set()) {
  byId("matches").textContent = summary(found, state);
  const fresh = found.rows.filter(({ condition, trial, round, seat, model, other_seat }) => {
    const key = JSON.stringify([condition, trial, round, seat, model, other_seat]);
    return !seen.has(key) && seen.add(key);
  });
  const items = fresh.map((row) => listed(row, state));
  list.append(...items);
  const skip = skipped + found.rows.length;
  const click = async () => {
    more.firstChild.disabled = true;
    try {
      const next = await source.turns(state, skip);
      if (!more.isConnected) return;
      more.remove();
      (extend(next, state, skip, seen) ?? list.lastChild).firstChild.focus();
    } catch (error) {
      if (more.isConnected) byId("matches").textContent = error.message;
      more.firstChild.disabled = false;
    }
  };
  const more = html("li", {}, html("button", { click }, "Show more"));
  if (skip < found.total) list.append(more);
  return items[0];
}

function summary({ total, hits, rows }, state) {
  const metric = data.metrics[state.get("metric")];
  const turns = !metric || rows.every(({ round, seat, other_seat }) => round && seat && !other_seat);
  const sample = data.command ? " in the sampled transcripts" : "";
  const whole = sample && Number(state.get("total")) ? `, of ${Number(state.get("total")).toLocaleString("en")} in the whole run` : "";
  const first = metric?.counts && total ? ` ${capital(metric.label)} in ${hits.toLocaleString("en")}${hits && hits < total ? ", listed first" : ""}.` : "";
  return `${counted(total, turns ? "turn" : "observation")}${sample}${whole}.${first}`;
}

// Other filters make another list, of which a mark's total says nothing.
const filtered = (changes) => route("turns", { ...changes, total: null }, only(here(), FILTERS));

function fillChoices(state) {
  const choose = (name, all, options, several) => {
    const chosen = state.getAll(name).join("\n");
    const unlisted = chosen && !options.some(([value]) => String(value) === chosen);
    const every = [["", all], ...(unlisted ? [[chosen, several]] : []), ...options];
    fill(form.elements[name], every.map(([value, label]) => html("option", { value }, label)));
    form.elements[name].value = chosen;
  };
  const among = state.get("in")?.split("-").length;
  choose("in", "All conditions", data.conditions.map(({ name }, index) => [index, name]), `${among} conditions of the chart`);
  choose("model", "All models", [...colours.keys()].map((model) => [model, model]), state.getAll("model").join(", "));
  choose("kind", "All turns", Object.entries(data.tags), state.get("kind"));
}

function fillFilters(state) {
  fillChoices(state);
  // What is being typed has not reached the address yet, and must not be wiped.
  if (!typing && form.elements.text.value !== (state.get("text") ?? "")) form.elements.text.value = state.get("text") ?? "";
  const chips = {
    metric: `counted in ${data.metrics[state.get("metric")]?.label ?? state.get("metric")}`,
    other: `towards ${state.get("other")}`,
    in_round: `round ${state.get("in_round")}`,
    in_seat: `seat ${state.get("in_seat")}`,
  };
  const chip = (key) => {
    const href = filtered({ [key]: null, ...(key === "metric" && { other: null }) });
    return html("a", { href: href.includes("?") ? href : `${href}?`, "aria-label": `Remove the filter: ${chips[key]}` }, `${chips[key]} ✕`);
  };
  fill(byId("narrowed"), Object.keys(chips).filter((key) => state.get(key)).map(chip));
}

// Each part is built again only when its own keys change, and a late answer is dropped.
const shown = { list: {}, transcript: {} };
function showing(part, key, load) {
  if (shown[part].key !== key) {
    const mine = (shown[part] = { key });
    mine.ready = load(() => shown[part] === mine).catch((error) => {
      if (shown[part] !== mine) return;
      shown[part] = {};
      fill(part === "list" ? byId("matches") : stage, error.message);
      if (part === "list") empty();
    });
  }
  return shown[part].ready;
}

function empty() {
  fill(list);
  list.scrollTop = 0;
  list.ariaBusy = false;
}

// Only new filters dim the list and reset the form. The same ones, on more trials, do neither.
let filters;
function showList(state) {
  const key = String(only(state, FILTERS));
  return showing("list", key, async (wanted) => {
    if (key !== filters) {
      filters = key;
      fillFilters(state);
      list.ariaBusy = true;
    }
    const found = await source.turns(state, 0);
    if (!wanted()) return;
    if (list.ariaBusy === "true" || !inUse()) {
      empty();
      extend(found, state);
    } else {
      shown.list.passedOver = true;
    }
    return found.rows[0];
  });
}
const inUse = () => list.scrollTop > 0 || list.contains(document.activeElement);

// The list can be slow, so it comes second unless it decides which transcript to show.
async function explore(state) {
  const named = state.has("condition") && { condition: state.get("condition"), trial: Number(state.get("trial")) };
  const place = named || (only(state, FILTERS).size ? await showList(state) : await source.first());
  if (String(state) !== String(here())) return;
  const key = JSON.stringify([place?.condition, place?.trial, state.get("as"), state.get("text")]);
  const open = await showing("transcript", key, async (wanted) => {
    const trial = place && (await source.trial(place));
    if (!wanted()) return;
    const built = trial && transcript(trial, state);
    fill(stage, built?.elements);
    return built?.open;
  });
  open?.(here());
  showList(here());
}

let typing;
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  const goOn = target.name === "text" && here().has("text") && !here().has("condition");
  const apply = () => {
    typing = null;
    go(filtered({ text: form.elements.text.value, [target.name]: target.value }), { replace: goOn, scroll: false });
  };
  typing = setTimeout(apply, target.name === "text" ? 150 : 0);
});
