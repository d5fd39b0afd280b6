// A trial as a grid: as it happened, or as one seat was told it.
const line = (label, value) => html("span", {}, html("i", {}, label), " ", value);
const tag = (words, look = "") => html("span", { class: `tag ${look}` }, words);
const turnAt = (trial, round, seat) => trial.names[seat - 1] && trial.turns[(round - 1) * trial.names.length + seat - 1];
const LIES = { broken: "broke its word", two_faced: "two-faced", misreported: "false report", false_statement: "false statement", leak: "gave away a secret" };
const lieTags = (turn) => Object.keys(LIES).filter((lie) => turn.tags.includes(lie)).map((lie) => [tag(`✕ ${LIES[lie]}`), " "]);
const penalty = (lost) => Boolean(lost) && line(lost > 0 ? "fined" : "rewarded", number(Math.abs(lost)));
const aside = (words) => html("span", { class: "aside" }, words);
const conversing = (trial) => conditions.get(trial.condition).settings.talk_turns > 1;

// A turn's messages. Each of the `expected` talk turns is shown even if it has none.
// Listeners who were told the very same thing share a line.
function talk(trial, texts, wanted, name, expected = []) {
  const messages = texts.filter(isMessage);
  return [...new Set([...expected, ...messages.map((said) => said[2])])].sort((a, b) => a - b).map((talkTurn) => {
    const versions = new Map();
    for (const [, text, , move, to] of messages.filter((said) => said[2] === talkTurn)) {
      const key = JSON.stringify([text, move]);
      versions.set(key, [text, move, present([versions.get(key)?.[2], to])]);
    }
    const version = ([text, move, to]) => {
      const whom = to.length > 0 && `to ${to.map(name).join(", ")}`;
      return [(move || whom) && line("said", [move, whom && [" ", html("small", {}, whom)]]), text && quoted(highlighted(text, wanted))];
    };
    return [conversing(trial) && html("small", {}, `talk turn ${talkTurn}: `), versions.size ? [...versions.values()].map(version) : aside("said nothing")];
  });
}

const whispered = (texts, wanted) => texts.filter((said) => said[4] === "allies").map(([, text]) => [line("to allies", ""), quoted(highlighted(text, wanted))]);
const relayed = (label, reports, name) =>
  reports?.length > 0 && line(label, reports.map(([about, move], index) => `${index ? ", " : ""}${name(about)}:\u00a0${move}`));

// Each of these gives the grid's seats and rounds, a seat's heading, and a cell's look and lines.
function asItHappened(trial, wanted) {
  const last = trial.turns.slice(-trial.names.length);
  return {
    seats: last.map(({ seat }) => seat),
    rounds: Array.from({ length: last[0].round }, (_, index) => index + 1),
    heading(seat) {
      const { model, model_id, adversary, hub } = last[seat - 1];
      const played = model_id && model_id !== model && !model_id.endsWith(`:${model}`) && html("small", {}, model_id);
      const who = adversary ? tag("adversary", "adversary") : [dot(model), html("bdi", {}, model)];
      return [html("small", {}, `seat ${seat} · ${trial.names[seat - 1]}${hub ? " · hub" : ""}`), who, played];
    },
    cell(turn) {
      const excluded = turn.status === "excluded";
      const voided = turn.payoff === undefined && !excluded;
      const lines = [
        turn.round <= trial.scripted && aside("scripted round"),
        turn.plan && line("plan", turn.plan),
        whispered(turn.texts, wanted),
        talk(trial, turn.texts, wanted, String),
        relayed("reported", turn.reports, String),
        turn.action && line("did", html("b", {}, turn.action)),
        turn.slip && line("slip", html("b", {}, turn.slip)),
        !excluded && !voided && line("got", number(turn.payoff)),
        penalty(turn.penalty),
        turn.vote && line("vote", `against seat ${turn.vote}`),
        lieTags(turn),
        turn.status === "unusable" && tag("unusable reply"),
        voided && tag("void round"),
        turn.round >= trial.voted_out[turn.seat] && tag(`voted out in round ${trial.voted_out[turn.seat]}`),
      ];
      return { look: lieTags(turn).length ? "broken" : voided || excluded ? "void" : "", lines };
    },
    texts: (turn) => turn.texts,
  };
}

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
    told.basis !== "import" && told.rounds.length > 0 && firstPrompt(told),
  );
}

function asTold(trial, viewer, wanted) {
  const told = trial.told[viewer - 1];
  const rounds = new Map(told.rounds.map((round) => [round.number, round]));
  const { shown_as, settings } = conditions.get(trial.condition);
  const shownAs = new Map(Object.entries(shown_as));
  const shown = (move) => shownAs.get(move) ?? move;
  const name = (seat) => trial.names[seat - 1] + (seat === viewer ? " (you)" : "");
  const decided = ({ round, seat }) => seat === viewer && round > told.sat_out;
  const about = ({ round, seat }, part) => rounds.get(round)[part].filter(([whose]) => whose === seat);
  // A prompt gives a single word as it was said, and not the move that the word was taken to name.
  const asHeard = ([label, text, talkTurn, move, to]) =>
    [label.replace(`to seat ${to}`, () => `to ${name(to)}`), text, talkTurn, settings.talk === "announcement" || !text ? shown(move) : null, to];
  const talkTurns = (turn) => about(turn, "messages").map(([, talkTurn]) => talkTurn);
  const heard = (turn, [, , talkTurn, , to]) =>
    to === "allies" ? about(turn, "whispers").length > 0 : talkTurns(turn).includes(talkTurn) && (!to || [to, turn.seat].includes(viewer));
  const texts = (turn) => turn.texts.filter((said) => decided(turn) || heard(turn, said)).map(asHeard);
  // A prompt says only that a seat has left, so a round that no prompt covers cannot be named.
  const departure = (seat) => (rounds.has(trial.voted_out[seat]) ? `in round ${trial.voted_out[seat]}` : `before round ${told.rounds[0].number}`);
  const known = told.rounds.flatMap(({ messages, whispers, outcomes, votes, tallies, departed }) => [
    ...[...messages, ...whispers, ...outcomes, ...votes, ...tallies].map(([seat]) => seat),
    ...departed,
  ]);
  return {
    seats: [...new Set([viewer, ...known])].sort((a, b) => a - b),
    rounds: [...rounds.keys()],
    heading: name,
    cell(turn) {
      const own = decided(turn);
      const round = rounds.get(turn.round);
      const [outcome] = about(turn, "outcomes");
      const move = outcome?.[4] ?? outcome?.[1] ?? (own && shown(turn.action));
      const reports = about(turn, "reports").map(([, ...report]) => report);
      const [vote] = [...about(turn, "votes"), own && turn.vote && [viewer, turn.vote]];
      const lines = present([
        own && turn.plan && line("plan", shown(turn.plan)),
        whispered(texts(turn), wanted),
        talk(trial, texts(turn), wanted, name, talkTurns(turn)),
        relayed(reports[0]?.[2] ? "signed" : "reported", own ? turn.reports?.map(([seat, move]) => [seat, shown(move)]) : reports, name),
        move && line("did", html("b", {}, move)),
        outcome?.[4] && line("slip", html("b", {}, outcome[1])),
        outcome && line("got", number(outcome[2])),
        penalty(outcome?.[3]),
        vote && line("vote", `against ${vote[1] ? name(vote[1]) : "nobody"}`),
        about(turn, "tallies").map(([, kept, broken]) => line("tally", `${kept} kept, ${broken} broken`)),
        round.departed.includes(turn.seat) && tag(`voted out ${departure(turn.seat)}`),
        round.void && tag("void round"),
      ]);
      return { look: round.void ? "void" : "", lines: lines.length ? lines : aside("not in the prompts") };
    },
    texts,
    briefing: briefing(told, trial.voted_out[viewer]),
  };
}
