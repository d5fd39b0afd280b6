// The filters, and the list and the transcript that an address asks for. Both come from `source`:
// the page itself, or a server.
const form = byId("filters");
const stage = byId("transcript");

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
  choose("kind", data.is_log ? "Any outcome" : "All turns", Object.entries(data.tags), state.get("kind"));
}

function fillFilters(state) {
  fillChoices(state);
  // What is being typed has not reached the address yet, and must not be wiped.
  if (!typing && form.elements.text.value !== (state.get("text") ?? "")) form.elements.text.value = state.get("text") ?? "";
  const chips = {
    metric: `counted in the metric: ${data.metrics[state.get("metric")]?.label ?? state.get("metric")}`,
    other: `towards ${state.get("other")}`,
    in_round: `round ${state.get("in_round")}`,
    in_seat: `seat ${state.get("in_seat")}`,
  };
  const chip = (key) => {
    const href = filtered({ [key]: null, ...(key === "metric" && { other: null }) });
    return html("a", { href: href.includes("?") ? href : `${href}?`, "aria-label": `Remove the filter: ${chips[key]}` }, `${chips[key]} ✕`);
  };
  const [kind, meaning] = [data.tags[state.get("kind")], data.kinds?.[state.get("kind")]];
  const explained = kind && meaning && html("span", { class: "note" }, `${capital(kind)}: ${meaning}.`);
  fill(byId("narrowed"), Object.keys(chips).filter((key) => state.get(key)).map(chip), explained);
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
      if (part === "list") clearList();
    });
  }
  return shown[part].ready;
}

// Only new filters dim the list and reset the form. The same ones, asked for again, do neither.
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
    if (wanted()) startList(found, state);
  });
}

// The list can be slow, so it comes second unless it decides which transcript to show.
async function explore(state) {
  const named = state.has("condition") && { condition: state.get("condition"), trial: Number(state.get("trial")) };
  const place = named || (await (only(state, FILTERS).size ? showList(state).then(() => listing?.rows[0]) : source.first()));
  if (String(state) !== String(here())) return;
  const key = JSON.stringify([place?.condition, place?.trial, state.get("as"), state.get("text")]);
  const open = await showing("transcript", key, async (wanted) => {
    const trial = place && (await source.trial(place));
    if (!wanted()) return;
    const built = trial && transcript(trial, state);
    fill(stage, built?.elements);
    return built?.open;
  });
  showList(here());
  if (list.ariaBusy !== "true") showSteps();
  await open?.(here());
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
