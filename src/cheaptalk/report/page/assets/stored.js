// The source of a report: the trials that are packed into the page.
async function unpack() {
  const packed = atob(byId("packed").textContent);
  if (!packed) return [];
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  const text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  return text.trimEnd().split("\n").map((line) => JSON.parse(line));
}

function linesAsRows(trial) {
  return linesOf(trial).map((line) => {
    const [actor, tags] = [trial.cast[line.actor - 1], line.marks.map(({ outcome }) => outcome)];
    const value = Number(line.marks.some(isUntrue));
    return { condition: trial.condition, trial: trial.trial, event: line.event, title: trial.title, actor, model: actor?.[1], tags, value, lines: [line] };
  });
}

function rowsOf(trial, metric) {
  if (data.is_log) return (trial.rows ??= linesAsRows(trial));
  const place = { condition: trial.condition, trial: trial.trial, of: trial };
  if (!metric) return trial.turns.map((turn) => ({ ...place, round: turn.round, seat: turn.seat, model: turn.model, turn }));
  return (trial.counted[metric] ?? []).map(([round, seat, model, other_model, other_seat, value]) => {
    const turn = round && seat && turnAt(trial, round, seat);
    return { ...place, round, seat, model, other_model, other_seat, value, turn };
  });
}

const withLines = (row) => (data.is_log ? row : { ...row, lines: row.turn ? turnLines(row.of, row.turn) : [] });

// What the server would refuse is refused here too, since an empty list would look like an answer.
function check(state) {
  const [metric, kind] = [state.get("metric"), state.get("kind")];
  if (metric && !Object.hasOwn(data.metrics, metric)) throw new Error(`This page does not hold the rows of a metric named ${metric}.`);
  if (kind && !Object.hasOwn(data.tags, kind)) throw new Error(`There is no ${data.is_log ? "outcome" : "kind of turn"} named ${kind}.`);
  const numbers = [...(state.get("in")?.split("-") ?? []), ...state.getAll("in_round").flatMap((span) => (span === "last" ? [] : span.split("-", 2))), ...state.getAll("in_seat")];
  const wrong = numbers.find((text) => !/^\d+$/.test(text));
  if (wrong !== undefined) throw new Error(`expected a number in the address, not '${wrong}'`);
}

// As in a claim: "3", "8-10" or "last".
function inRounds({ condition, round }, span) {
  const [first, last = first] = span.replace("last", conditions.get(condition).settings.rounds).split("-").map(Number);
  return first <= round && round <= last;
}

function matching(state) {
  check(state);
  const among = state.get("in")?.split("-").map(Number);
  const [models, kind, wanted] = [state.getAll("model"), state.get("kind"), searched(state)];
  const equal = Object.entries({ other: "other_model", in_seat: "seat" }).filter(([key]) => state.get(key));
  const rows = trials
    .filter(({ condition }) => !among || among.includes(conditions.get(condition).index))
    .flatMap((trial) => rowsOf(trial, state.get("metric")))
    .filter((row) => (!models.length || models.includes(row.model)) && equal.every(([key, field]) => String(row[field]) === state.get(key)))
    .filter((row) => !state.has("in_round") || inRounds(row, state.get("in_round")))
    .filter((row) => (!kind || (row.turn ?? row).tags?.includes(kind)) && (!wanted || isFound(withLines(row), wanted)));
  return data.is_log || data.metrics[state.get("metric")]?.counts ? rows.sort((a, b) => b.value - a.value) : rows;
}

const source = {
  first: () => (data.is_log ? packed[0] : trials[0]), // A log is packed with its findings first.
  async trial(place) {
    const found = trials.find(({ condition, trial }) => condition === place.condition && trial === place.trial);
    if (!found) throw new Error(`That transcript is not in this page.${data.command ? ` To read them all, run: ${data.command}` : ""}`);
    return found;
  },
  async turns(state, skip) {
    const rows = matching(state);
    return { total: rows.length, hits: rows.filter(({ value }) => value).length, rows: rows.slice(skip, skip + PAGE).map(withLines) };
  },
  position: async (state) => matching(state).findIndex((row) => PLACE.every((key) => String(row[key] ?? "") === (state.get(key) ?? ""))),
  calls: async () => note("For each decision's exact prompt and reply, open this run with ", html("code", {}, data.command ?? "cheaptalk view"), "."),
};

watchPlots();
const packed = await unpack().catch((error) => {
  byId("matches").textContent = `The transcripts could not be unpacked: ${error.message}`;
  throw error;
});
const order = ({ condition }) => conditions.get(condition).index;
const trials = packed.toSorted((a, b) => order(a) - order(b) || a.trial - b.trial);
start();
