// Whose sight a transcript is shown in: as it happened, or as one seat was told it.
const BASES = {
  prompts: "This view shows only what the seat's prompts held, and the seat's own decisions.",
  script: "A script played this seat, and got no prompts. This view shows what a model in the seat would have been told, and the script's own decisions.",
  templates: "This study has its own prompt templates, which may tell a seat more or less. This view shows what the bundled templates would have told the seat, and the seat's own decisions.",
  import: "An import has no prompts. This view shows what the seat could hear and see under the settings of its condition, and the seat's own decisions.",
};

function firstPrompt(told) {
  const facts = present([
    told.group_size ? `There are ${told.group_size} players.` : "The number of players was not given.",
    told.horizon ? `The game lasts ${counted(told.horizon, "round")}.` : "The number of rounds was not given.",
    told.hears && `The seat can hear ${told.hears.join(", ") || "no other player"}.`,
    told.caution && "The seat should consider the players that it cannot see.",
    told.adversary && "The seat is the adversary, with a secret brief.",
    told.allies.length > 0 && `Its allies are ${told.allies.join(", ")}.`,
    told.noise > 0 && `A move is replaced by accident with a chance of ${number(100 * told.noise)}%.`,
    told.history_rounds && `No prompt shows more than ${counted(told.history_rounds, "earlier round")}.`,
  ]);
  const trust = told.trust.map(([player, score, text]) => html("li", {}, `${player}: trust ${score} of 5, `, quoted(text)));
  return [
    note(html("b", {}, "From the first prompt: "), facts.join(" ")),
    trust.length > 0 && [note("The first prompt also gave the script's last assessments as the seat's own:"), html("ul", { class: "note" }, trust)],
    told.rules && html("details", {}, html("summary", {}, "The rules in the first prompt"), note(told.rules)),
  ];
}

function briefing(told, left) {
  const rounds = told.sat_out > 1 ? `rounds 1 to ${told.sat_out}` : "round 1";
  return html(
    "div",
    { class: "briefing" },
    note(BASES[told.basis], told.sat_out > 0 && ` A script played ${rounds} for this seat, so the seat got no prompt then.`),
    left && note(`This seat was voted out in round ${left}, and was told nothing after that vote.`),
    told.basis !== "import" && told.lines.length > 0 && firstPrompt(told),
  );
}

const turnAt = (trial, round, seat) => trial.cast[seat - 1] && trial.turns[(round - 1) * trial.cast.length + seat - 1];

// Each of these gives the lines, and how to name whoever made one.
function asItHappened(trial) {
  function speaker({ round, actor }) {
    const [label, usual] = trial.cast[actor - 1];
    const model = turnAt(trial, round, actor)?.model ?? usual;
    const also = present([trial.names?.[actor - 1] !== label && trial.names?.[actor - 1], !data.has_conversations && !label.endsWith(`(${model})`) && model]);
    return html("span", { class: "who" }, dot(model), html("b", {}, html("bdi", {}, label)), also.length > 0 && [" ", html("bdi", {}, `(${also.join(", ")})`)]);
  }
  return { lines: linesOf(trial), speaker };
}

// `report/page/seats.py` packs each line that the whole transcript has as a gap, with any words of its own.
function asTold(trial, viewer) {
  const told = trial.told[viewer - 1];
  let index = 0;
  const lines = told.lines.map((packed) => {
    const [gap, words] = [packed].flat();
    if (typeof gap !== "number") return lineOf(packed);
    const line = linesOf(trial)[(index += gap)];
    return { ...line, words: words ?? line.words, marks: [], aside: null };
  });
  const speaker = ({ actor }) => html("span", { class: "who" }, html("b", {}, html("bdi", {}, trial.names[actor - 1] + (actor === viewer ? " (you)" : ""))));
  const left = linesOf(trial).find(({ actor, words }) => actor === viewer && words === "was voted out");
  return { lines, speaker, viewer, briefing: briefing(told, left?.round) };
}
