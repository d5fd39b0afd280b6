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

let opening;
const source = {
  // The first trial may finish late, and must not then take the place of the one being read.
  first: async () => (opening ??= await ask("status").then(({ first }) => first, () => null)),
  async trial({ condition, trial }) {
    if (!conditions.has(condition)) adopt({ ...data, ...(await ask("outline")) });
    return ask("trial", { condition, trial });
  },
  turns: (state, skip) => ask("turns", [...only(state, FILTERS), ["pattern", pattern(state.get("text"))], ["skip", skip], ["take", PAGE]]),
  calls({ condition, trial }, { round, seat }, state) {
    const holder = html("div", { class: "calls" }, note("Loading the prompts…"));
    ask("calls", { condition, trial, round, seat }).then(
      (calls) => fill(holder, calls.length ? [html("h4", {}, "Prompts and replies"), calls.map((call) => callDetails(call, state))] : note("No call was made: a script played this turn, the seat was out, or the run was imported.")),
      (error) => fill(holder, note(error.message)),
    );
    return holder;
  },
};
