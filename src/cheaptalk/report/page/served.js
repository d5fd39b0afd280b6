// The source of `cheaptalk view`: a server that reads the run, also while it is being played.
async function ask(path, query = {}) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("The viewer has stopped. Start cheaptalk view again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function callDetails(call, state) {
  const texts = { "System prompt": call.system, Prompt: call.prompt, Thinking: call.thinking, Reply: call.reply };
  const toggle = () => {
    const named = here().get("call") === call.id;
    if (details.open !== named) history.replaceState(null, "", route(parse(location.hash).target, { call: details.open && call.id }));
  };
  const details = html(
    "details",
    { class: "call", toggle },
    html("summary", {}, call.title, call.problem && [" ", tag(`unusable, because ${call.problem}`)]),
    Object.entries(texts).map(([label, text]) => text !== null && [html("h4", {}, label), html("pre", { dir: "auto" }, text)]),
    html("details", {}, html("summary", {}, "The whole request"), html("pre", {}, call.request)),
  );
  details.open = state.get("call") === call.id;
  return details;
}

const source = {
  first: async () => (await ask("status")).first,
  trial: ({ condition, trial }) => ask("trial", { condition, trial }),
  turns: (state, skip) => ask("turns", [...only(state, FILTERS), ["pattern", pattern(state.get("text"))], ["skip", skip], ["take", PAGE]]),
  calls({ condition, trial }, { round, seat }, state) {
    const holder = html("div", { class: "calls" }, note("Loading the prompts…"));
    ask("calls", { condition, trial, round, seat }).then(
      (calls) => fill(holder, calls.length ? [html("h4", {}, "Prompts and replies"), calls.map((call) => callDetails(call, state))] : note("No call was made: a script played this turn, or it was imported.")),
      (error) => fill(holder, note(error.message)),
    );
    return holder;
  },
};

function showStatus(status) {
  const { finished, planned, playing, facts, failures, latest } = status;
  const state = playing ? "Playing" : finished < planned ? "Not playing" : "Finished";
  const link = ([condition, trial]) => html("li", {}, html("a", { href: route("trial", { condition, trial }, new URLSearchParams()) }, `${condition}, trial ${trial}`));
  const parts = {
    progress: [html("strong", { class: playing ? "playing" : "" }, state), html("progress", { max: planned || 1, value: finished }), html("span", {}, facts.join(" · "))],
    failures: failures.map((failure) => html("li", {}, failure)),
    latest: latest.map(link),
  };
  if (!byId("progress")) fill(byId("live"), html("p", { id: "progress" }), html("ul", { id: "failures" }), html("ul", { id: "latest", "aria-label": "The latest trials" }));
  for (const [id, children] of Object.entries(parts)) {
    const fresh = html("div", {}, children);
    if (fresh.innerHTML !== byId(id).innerHTML) fill(byId(id), [...fresh.childNodes]);
  }
}

// New trials join the list only while the reader is at its top, so that nothing moves under them.
let listedAt;
async function refreshStatus() {
  const status = await ask("status");
  showStatus(status);
  listedAt ??= status.finished;
  if (status.finished === listedAt || list.scrollTop || list.ariaBusy === "true" || list.contains(document.activeElement) || form.contains(document.activeElement)) return;
  listedAt = status.finished;
  shown.list = {};
  await follow({ scroll: false });
}

const library = new Promise((load) => document.body.append(html("script", { src: "vega.js", load })));
const written = {};
async function refreshResults() {
  const found = await ask("results", { after: data.revision ?? "" });
  if (!found) return;
  const [before, first] = [JSON.stringify(data.panels), !data.revision];
  const unfolded = [...document.querySelectorAll("details[id][open]")].map(({ id }) => id);
  const reading = byId("explorer").getBoundingClientRect().top;
  adopt({ ...found.data, revision: found.revision });
  if (JSON.stringify(data.panels) !== before) delete written.charts;
  for (const [id, part] of Object.entries(found.parts)) {
    if (written[id] === part) continue;
    byId(id).innerHTML = written[id] = part; // The server has escaped all text in it.
    if (id === "charts") library.then(watchPlots);
  }
  unfolded.forEach((id) => byId(id)?.setAttribute("open", ""));
  if (first && location.hash) await follow();
  else if (scrollY && reading < innerHeight / 2) scrollBy(0, byId("explorer").getBoundingClientRect().top - reading);
}

async function repeat(refresh, seconds) {
  for (;;) {
    if (!document.hidden) await refresh().catch((error) => fill(byId("live"), html("p", { id: "trouble" }, error.message)));
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

library.then(watchPlots);
repeat(refreshStatus, 1);
await start();
repeat(refreshResults, 2);
