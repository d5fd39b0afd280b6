// A scenario's trial as a grid: as it happened, or as one role was told it. Steps are numbered in the order of play.
function ofScenario(trial, viewer, wanted) {
  const symmetric = asItHappened(trial, wanted);
  const told = viewer && trial.told[viewer - 1];
  const seen = new Map(told ? told.rounds.map((round) => [round.number, round]) : []);
  const reached = ({ round, seat }, step) =>
    !viewer || seat === viewer || seen.get(round).choices.includes(step) || seen.get(round).messages.some((said) => said[1] === step);

  function facts({ round, seat }) {
    const shown = ([name, , knowers]) => (viewer ? seat === viewer && seen.get(round).facts.includes(name) : knowers.includes(seat) || (!knowers.length && seat === 1));
    return (trial.facts[round] ?? []).filter(shown).map(([name, value, knowers]) =>
      line(knowers.includes(seat) ? "knew" : viewer ? "learned later" : "nobody knew", `${name}: ${value}`));
  }
  const steps = (turn) =>
    (trial.steps[turn.round] ?? []).filter(([seat, step]) => seat === turn.seat && reached(turn, step)).map(([, step, words, message, truth]) => [
      line(`step ${step}`, [html("b", {}, words), !viewer && truth && html("small", {}, ` (it is ${truth})`)]),
      message && quoted(highlighted(message, wanted)),
    ]);

  return {
    ...symmetric,
    rounds: viewer ? [...seen.keys()] : symmetric.rounds,
    heading: viewer ? (seat) => trial.names[seat - 1] + (seat === viewer ? " (you)" : "") : symmetric.heading,
    cell(turn) {
      const voided = viewer ? seen.get(turn.round).void : turn.payoff === undefined;
      const paid = viewer ? seen.get(turn.round).outcomes.some(([seat]) => seat === turn.seat) : !voided;
      const lies = viewer ? [] : lieTags(turn);
      const lines = present([
        facts(turn),
        steps(turn),
        paid && line("got", number(turn.payoff)),
        lies,
        !viewer && turn.status === "unusable" && tag("unusable reply"),
        voided && tag("void round"),
      ]);
      return { look: lies.length ? "broken" : voided ? "void" : "", lines: lines.length ? lines : aside("not in the prompts") };
    },
    texts: (turn) => turn.texts.filter((said) => !viewer || turn.seat === viewer || (isMessage(said) && reached(turn, said[2]))),
    briefing: told && briefing(told),
  };
}
