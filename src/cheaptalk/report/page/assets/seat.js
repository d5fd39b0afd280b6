// A trial as a grid: as it happened, or as one seat was told it.
const line = (label, value) => html("span", {}, html("i", {}, label), value);
const tag = (words, look = "") => html("span", { class: `tag ${look}` }, words);
const turnAt = (trial, round, seat) => trial.names[seat - 1] && trial.turns[(round - 1) * trial.names.length + seat - 1];
const brokeTag = (turn) => turn.tags.includes("broken") && tag("✕ broke its word");

function saying(trial, move, text, talkTurn, wanted) {
  const label = conditions.get(trial.condition).settings.talk_turns > 1 ? `said ${talkTurn}` : "said";
  return [move && line(label, move), text && quoted(highlighted(text, wanted))];
}
const scripted = (trial, turn) =>
  turn.round <= conditions.get(trial.condition).settings.scripted_rounds && html("span", { class: "aside" }, "scripted round");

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
        scripted(trial, turn),
        turn.plan && line("plan", turn.plan),
        turn.texts.filter(isPublic).map(([, text, talkTurn, move]) => saying(trial, move, text, talkTurn, wanted)),
        turn.action && line("did", html("b", {}, turn.action)),
        !excluded && !voided && line("got", number(turn.payoff)),
        turn.penalty > 0 && line("fined", number(turn.penalty)),
        turn.vote && line("vote", `against seat ${turn.vote}`),
        brokeTag(turn),
        turn.status === "unusable" && tag("unusable reply"),
        voided && tag("void round"),
        excluded && "voted out",
      ];
      return { look: turn.tags.includes("broken") ? "broken" : voided || excluded ? "void" : "", lines };
    },
    texts: (turn) => turn.texts,
  };
}

const REBUILT = "An import has no prompts. This is what the seat could see under its network and disclosure, and its own decisions.";
const briefing = (told) => [
  note(
    "Only what this seat's prompts showed, and its own decisions. ",
    told.group_size ? `It was told that there are ${told.group_size} players. ` : "It was not told how many play. ",
    told.horizon ? `It was told that the game lasts ${counted(told.horizon, "round")}. ` : "The number of rounds was hidden. ",
    told.hears && `It was told that it hears ${told.hears.join(", ") || "no one"}. `,
    told.caution && "It was asked to consider players that it cannot see. ",
    told.adversary && "It knew that it was the adversary. ",
  ),
  told.rules && html("details", {}, html("summary", {}, "The rules that it read in round 1"), note(told.rules)),
];

function asTold(trial, viewer, wanted) {
  const told = trial.told[viewer - 1];
  const { shown_as, imported } = conditions.get(trial.condition);
  const shownAs = new Map(Object.entries(shown_as));
  const shown = (move) => shownAs.get(move) ?? move;
  const name = (seat) => trial.names[seat - 1] + (seat === viewer ? " (you)" : "");
  const about = ({ round, seat }, part) => told.rounds[round - 1][part].filter(([whose]) => whose === seat);
  const heard = (turn) => {
    const messages = turn.texts.filter(isPublic);
    return turn.seat === viewer ? messages : messages.filter(([, , at]) => about(turn, "messages").some(([, talkTurn]) => talkTurn === at));
  };
  const known = told.rounds.flatMap(({ messages, outcomes, votes, tallies, departed }) => [
    ...[...messages, ...outcomes, ...votes, ...tallies].map(([seat]) => seat),
    ...departed,
  ]);
  return {
    seats: [...new Set([viewer, ...known])].sort((a, b) => a - b),
    rounds: told.rounds.map((round) => round.number),
    heading: name,
    cell(turn) {
      const own = turn.seat === viewer;
      const round = told.rounds[turn.round - 1];
      const [outcome] = about(turn, "outcomes");
      const move = outcome?.[1] ?? (own && shown(turn.action));
      const silent = about(turn, "messages").length > heard(turn).length;
      const [vote] = [...about(turn, "votes"), own && turn.vote && [viewer, turn.vote]];
      const lines = present([
        own && scripted(trial, turn),
        own && turn.plan && line("plan", shown(turn.plan)),
        heard(turn).map(([, text, talkTurn, said]) => saying(trial, shown(said), text, talkTurn, wanted)),
        silent && html("span", { class: "aside" }, "said nothing"),
        move && line("did", html("b", {}, move)),
        outcome && line("got", number(outcome[2])),
        outcome?.[3] > 0 && line("fined", number(outcome[3])),
        vote && line("vote", `against ${vote[1] ? name(vote[1]) : "nobody"}`),
        about(turn, "tallies").map(([, kept, broken]) => line("tally", `${kept} kept, ${broken} broken`)),
        round.departed.includes(turn.seat) && "voted out",
        round.void && tag("void round"),
      ]);
      return { look: round.void ? "void" : "", lines: lines.length ? lines : html("span", { class: "aside" }, "told nothing") };
    },
    texts: (turn) => (turn.seat === viewer ? turn.texts : heard(turn)),
    briefing: html("div", { class: "briefing" }, imported ? note(REBUILT) : briefing(told)),
  };
}
