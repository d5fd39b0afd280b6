// The source of `cheaptalk view`: a server that reads the run, also while it is being played.
async function ask(path, query = {}, signal = null) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { signal }).catch(() => {
    throw new Error(signal?.aborted ? "The viewer is slow to answer, so this page may be behind the run." : "The viewer has stopped. Start cheaptalk view again.");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function callDetails(call) {
  const texts = { "System prompt": call.system, Prompt: call.prompt, Thinking: call.thinking, Reply: call.reply };
  const toggle = () => {
    const named = here().get("call") === call.id;
    if (details.open !== named) go(route("trial", { call: details.open && call.id }), { replace: true, scroll: false });
  };
  const details = html(
    "details",
    { class: "call", "data-call": call.id, toggle },
    html("summary", {}, call.title, call.problem && [" ", tag(`unusable, because ${call.problem}`)]),
    note(html("a", { href: route("trial", { call: call.id }) }, "Link to this prompt")),
    Object.entries(texts).map(([label, text]) => text !== null && [html("h4", {}, label), html("pre", { dir: "auto" }, text)]),
    html("details", {}, html("summary", {}, "The whole request"), html("pre", {}, call.request)),
  );
  return details;
}

const listQuery = (state) => [...only(state, FILTERS), ["pattern", pattern(state.get("text"))]];
let opening;
const source = {
  // The first trial may finish late, and must not then take the place of the one being read.
  first: async () => (opening ??= await ask("status").then(({ first }) => first, () => null)),
  async trial({ condition, trial }) {
    if (!conditions.has(condition)) adopt({ ...data, ...(await ask("outline")) });
    return ask("trial", { condition, trial });
  },
  async turns(state, skip) {
    const found = await ask("turns", [...listQuery(state), ["skip", skip], ["take", PAGE]]);
    return { ...found, rows: found.rows.map((row) => ({ ...row, lines: row.lines.map(lineOf) })) };
  },
  position: (state) => ask("position", [...listQuery(state), ...only(state, PLACE)]),
  async calls({ condition, trial }, { round, seat }) {
    const calls = await ask("calls", { condition, trial, round, seat });
    if (!calls.length) return note("This turn has no prompts: a script played it, the seat had been voted out, or the run was imported.");
    return [html("h4", {}, "Prompts and replies"), calls.map(callDetails)];
  },
};
