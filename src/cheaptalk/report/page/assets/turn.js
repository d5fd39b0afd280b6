// One seat's round in a game: in brief on a button, and in full when that is pressed.
const LIES = { broken: "broke its word", two_faced: "two-faced", misreported: "false report", false_statement: "false statement", leak: "gave away a secret" };
const lieTags = (turn) => Object.keys(LIES).filter((lie) => turn.tags.includes(lie)).map((lie) => [tag(`✕ ${LIES[lie]}`), " "]);
const turnLines = (trial, { round, seat }) => (trial.byTurn ??= grouped(linesOf(trial), (line) => `${line.round} ${line.actor}`)).get(`${round} ${seat}`) ?? [];

function movesOf(turn) {
  const moves = [["planned", turn.plan], ["announced", turn.announced], [turn.slip ? "chose" : "played", turn.action], ["by accident played", turn.slip]];
  return moves.filter(([, move]) => move);
}

// A seat's view gives only the name, since the rest may never have reached that seat.
function turnButton(turn, sight, click) {
  const who = sight.speaker({ round: turn.round, actor: turn.seat });
  if (sight.viewer) return html("button", { class: "turn", "aria-expanded": false, click }, who);
  const lies = lieTags(turn);
  const status = { unusable: "unusable reply", void: "void round", excluded: "voted out" }[turn.status];
  const moves = movesOf(turn).map(([label, move]) => html("span", {}, html("i", {}, label), ` ${move}`));
  const look = lies.length ? "broken" : status ? "void" : "";
  return html("button", { class: `turn ${look}`, "aria-expanded": false, click }, who, moves, html("span", {}, lies, status && tag(status)));
}

function turnDetail(trial, turn, sight, calls) {
  const lines = sight.lines.filter(({ round, actor }) => round === turn.round && actor === turn.seat);
  const who = sight.viewer ? trial.names[turn.seat - 1] : capital(trial.cast[turn.seat - 1][0]);
  // A turn's kind is about its announced move alone, so any other fault takes the place of "honest".
  const fault = Object.keys(LIES).find((lie) => turn.tags.includes(lie));
  const named = fault && fault !== "broken" ? fault : turn.kind;
  const [kind, meaning] = sight.viewer ? [] : [data.tags[named], data.kinds?.[named]];
  return html(
    "div",
    { class: "private" },
    html("h4", {}, `${who}, round ${turn.round}`, kind && ` · ${kind}`),
    meaning && note(`${capital(meaning)}.`),
    !sight.viewer && hasFans(trial) && fan(trial, turn),
    lines.length ? chat(lines, { ...sight, speaker: () => "It" }) : note("There is nothing to show of this turn."),
    calls,
  );
}
