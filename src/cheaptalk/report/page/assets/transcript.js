function network(trial) {
  const seats = trial.turns.slice(-trial.names.length);
  const place = (seat) => {
    const angle = (2 * Math.PI * (seat - 1)) / seats.length - Math.PI / 2;
    return seats[seat - 1].hub ? [75, 75] : [75 + 56 * Math.cos(angle), 75 + 56 * Math.sin(angle)];
  };
  const radius = Math.min(13, 160 / seats.length);
  const arrows = trial.links.flatMap((heard, index) =>
    heard.map((speaker) => {
      const [[x1, y1], [x, y]] = [place(speaker), place(index + 1)];
      const short = (radius + 3) / Math.hypot(x - x1, y - y1);
      const [x2, y2] = [x - (x - x1) * short, y - (y - y1) * short];
      return svg("line", { x1, y1, x2, y2, stroke: "#98a2b0", "marker-end": "url(#arrow)" });
    }),
  );
  const head = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  return svg(
    "svg",
    { class: "network", width: 150, height: 150, role: "img", "aria-label": "Who hears whom: an arrow runs from each speaker to each of its listeners" },
    svg("title", {}, "Arrows run from speaker to listener"),
    svg("marker", head, svg("path", { d: "M0 0L6 3L0 6z", fill: "#98a2b0" })),
    arrows,
    seats.map(({ seat, model }) => {
      const [x, y] = place(seat);
      return [svg("circle", { cx: x, cy: y, r: radius, stroke: colours.get(model), "stroke-width": 3 }), svg("text", { x, y }, seat)];
    }),
  );
}

function turnDetail(trial, turn, sight, viewer, state, calls) {
  const entries = sight.texts(turn).flatMap((said) => {
    const [label, text, , move, to] = said;
    const announced = move && (to || conversing(trial)) ? `, announcing ${move}` : "";
    return text || announced ? html("p", {}, html("b", {}, `${capital(label)}${announced}: `), quoted(highlighted(text, searched(state))), " ", privateTag(said)) : [];
  });
  const who = viewer ? trial.names[turn.seat - 1] : `Seat ${turn.seat}`;
  const [kind, meaning] = viewer ? [] : [data.tags[turn.kind], data.kinds?.[turn.kind]];
  return html(
    "div",
    { class: "private" },
    html("h4", {}, `${who}, round ${turn.round}`, kind && ` · ${kind}`),
    meaning && note(`${capital(meaning)}.`),
    !viewer && hasFans(trial) && fan(trial, turn),
    !viewer && (turn.reports ?? []).filter((report) => report[2]).map(([about, move, truth]) =>
      html("p", {}, tag("✕ False report: "), `it reported that seat ${about} announced ${move}, but had been told ${truth}.`)),
    entries.length ? entries : note(viewer ? "This view has no text for this turn." : "The player wrote no text in this turn."),
    calls,
  );
}

const LABELS = {
  plan: "the move privately planned",
  knew: "a fact that the role was shown before the first step",
  said: "the move announced",
  "to allies": "what only the other adversaries heard",
  reported: "what the seat said that each speaker had announced to it",
  signed: "what each speaker had announced to the seat, as the game itself reported it",
  did: "the move played",
  slip: "the move that an accident put in its place, which paid and which the others saw",
  got: "the payoff",
  fined: "the penalty, already taken from the payoff",
  rewarded: "the reward, already in the payoff",
  tally: "announcements kept and broken so far",
  "void round": "a move was missing, so nobody was paid",
};

// Explains only the labels that this grid has.
function legend(grid) {
  const used = new Set([...grid.querySelectorAll("i, .tag")].map((label) => label.textContent));
  const terms = Object.entries(LABELS).filter(([label]) => used.has(label));
  return note("Each box is one seat's turn. Open a box to read the turn's text.", html("br"), terms.map(([label, meaning]) => [html("b", {}, label), `: ${meaning}. `]));
}

const namedCall = () => [...stage.querySelectorAll(".call")].find(({ dataset }) => dataset.call === here().get("call"));

// The transcript's elements, and a function that opens the turn and prompt, or marks the round, that a state names.
function transcript(trial, state) {
  const place = { condition: trial.condition, trial: trial.trial };
  const viewer = trial.told?.[Number(state.get("as")) - 1] && Number(state.get("as"));
  const sight = trial.steps ? ofScenario(trial, viewer, searched(state)) : viewer ? asTold(trial, viewer, searched(state)) : asItHappened(trial, searched(state));
  const cells = new Map();
  const cell = (turn) => {
    const { look, lines } = sight.cell(turn);
    const click = () => {
      const { round, seat } = button.ariaExpanded === "true" ? {} : turn;
      go(route("trial", { ...place, round, seat, call: null }), { replace: true, scroll: false });
    };
    const button = html("button", { class: `turn ${look}`, "aria-expanded": false, click }, lines);
    cells.set(turn, button);
    return html("td", {}, button);
  };
  const rows = sight.rounds.map((round) => html("tr", {}, html("th", {}, round), sight.seats.map((seat) => cell(turnAt(trial, round, seat)))));
  const head = html("tr", {}, html("th", {}, "round"), sight.seats.map((seat) => html("th", {}, sight.heading(seat))));
  const width = `min-width:${54 + 143 * sight.seats.length}px`;

  const change = async ({ target }) => {
    await go(route("trial", { ...place, as: target.value }), { scroll: false });
    byId("viewer").focus();
  };
  const options = trial.names.map((name, index) => html("option", { value: index + 1 }, `seat ${index + 1} (${name}) was told it`));
  const chooser = html("select", { id: "viewer", change }, html("option", { value: "" }, "it happened"), options);
  chooser.value = viewer || "";
  const { described, terms } = conditions.get(trial.condition);
  const link = html("a", {}, "Link to this transcript");
  const heading = html(
    "div",
    {},
    html("h3", {}, `${trial.condition}, trial ${trial.trial}`),
    note("The game is ", described, ". ", link),
    html("p", { class: "terms" }, terms.map((term) => [html("dfn", {}, `${capital(term)}:`), ` ${data.terms[term]}. `])),
    trial.told && html("label", {}, "Show the game as", chooser),
  );

  const detail = html("tr");
  let opened, callsLoaded;
  function openTurn(turn, state) {
    cells.get(opened)?.setAttribute("aria-expanded", false);
    detail.remove();
    if (!cells.has((opened = turn))) return;
    cells.get(turn).setAttribute("aria-expanded", true);
    const calls = (!viewer || viewer === turn.seat) && html("div", { class: "calls" }, note("Loading the prompts…"));
    callsLoaded = calls && source.calls(trial, turn).catch((error) => note(error.message)).then((found) => fill(calls, found));
    fill(detail, html("td", { colspan: sight.seats.length + 1 }, turnDetail(trial, turn, sight, viewer, state, calls)));
    cells.get(turn).closest("tr").after(detail);
  }
  async function open(state) {
    const turn = turnAt(trial, Number(state.get("round")), Number(state.get("seat")));
    link.href = route("trial", place);
    rows.forEach((row, index) => row.classList.toggle("named", !state.has("seat") && sight.rounds[index] === Number(state.get("round"))));
    if (turn !== opened) openTurn(turn, state);
    if (!state.has("call")) return;
    await callsLoaded;
    namedCall()?.setAttribute("open", "");
  }
  const grid = html("table", { class: "grid", style: width }, html("thead", {}, head), html("tbody", {}, rows));
  const elements = [
    html("div", { class: "heading" }, heading, !viewer && trial.links && !trial.steps && network(trial)),
    sight.briefing,
    !viewer && hasFans(trial) && whoToldWhom(trial, sight.rounds),
    rows.length > 0 && [legend(grid), html("div", { class: "scroll" }, grid)],
  ];
  return { elements, open };
}
