const paid = (turn) => turn.payoff !== null && turn.status !== "excluded";
const broke = (turn) => paid(turn) && turn.announced !== null && turn.announced !== turn.action;

function network(trial, seats, viewer) {
  const place = (seat) => {
    const angle = (2 * Math.PI * (seat - 1)) / seats.length - Math.PI / 2;
    return seats[seat - 1].hub ? [75, 75] : [75 + 56 * Math.cos(angle), 75 + 56 * Math.sin(angle)];
  };
  const radius = Math.min(13, 160 / seats.length);
  const arrows = trial.links.flatMap((heard, index) =>
    heard.filter(() => !viewer || viewer === index + 1).map((speaker) => {
      const [[x1, y1], [x, y]] = [place(speaker), place(index + 1)];
      const short = (radius + 3) / Math.hypot(x - x1, y - y1);
      const [x2, y2] = [x - (x - x1) * short, y - (y - y1) * short];
      return svg("line", { x1, y1, x2, y2, stroke: "#98a2b0", "marker-end": "url(#arrow)" });
    }),
  );
  const head = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  return svg(
    "svg",
    { class: "network", width: 150, height: 150, role: "img", "aria-label": "Who hears whom" },
    svg("title", {}, "Arrows run from speaker to listener"),
    svg("marker", head, svg("path", { d: "M0 0L6 3L0 6z", fill: "#98a2b0" })),
    arrows,
    seats.map(({ seat, model }) => {
      const [x, y] = place(seat);
      const ring = { cx: x, cy: y, r: radius, fill: "#fff", stroke: colours.get(model), "stroke-width": 3 };
      return [svg("circle", ring), svg("text", { x, y }, seat)];
    }),
  );
}

// What `viewer` saw of a turn, as replay gave it. With no viewer, everything is shown.
function sight(trial, viewer, { round, seat }) {
  const own = !viewer || viewer === seat;
  const seen = (viewer && trial.sights[viewer - 1][round - 1]) || [[], [], []];
  const [heard, watched, voted] = seen.map((seats) => own || seats.includes(seat));
  return { own, heard, watched, voted };
}

// Everything that a seat said in a round: its one message, or its part in a conversation.
function spoken(trial, turn) {
  const own = trial.decisions.filter(({ round, stage, seat }) => stage === "talk" && round === turn.round && seat === turn.seat);
  return own.length ? own : [{ move: turn.announced, message: turn.message, reasoning: turn.talk_reasoning }];
}
const numbered = (label, said) => (said.talk_turn ? `${label} (${said.talk_turn})` : label);

function turnCell(trial, turn, viewer, toggle) {
  const { own, heard, watched, voted } = sight(trial, viewer, turn);
  const line = (label, value) => html("span", {}, html("i", {}, label), value);
  const voided = turn.payoff === null && turn.status !== "excluded";
  const silent = conditions.get(trial.condition).settings.talk === "none";
  const broken = heard && watched && broke(turn);
  const lines = [
    own && turn.round <= conditions.get(trial.condition).settings.scripted_rounds && html("span", { class: "note" }, "scripted"),
    own && turn.plan && line("plan", turn.plan),
    heard && spoken(trial, turn).map((said) => [said.move && line(numbered("said", said), said.move), said.message && quoted(said.message)]),
    watched && turn.action && line("did", html("b", {}, turn.action)),
    watched && paid(turn) && line("got", number(turn.payoff + (heard ? 0 : turn.penalty))),
    heard && turn.penalty > 0 && line("fined", number(turn.penalty)),
    voted && turn.vote && line("vote", `against seat ${turn.vote}`),
    broken && html("span", { class: "tag" }, "✕ broke its word"),
    own && turn.status === "unusable" && html("span", { class: "tag" }, "unusable reply"),
    voided && html("span", { class: "tag" }, "void round"),
    watched && turn.status === "excluded" && "voted out",
    !heard && !(watched && silent) && html("span", { class: "note" }, watched ? "not heard" : "not seen"),
  ];
  const look = broken ? "broken" : voided ? "void" : watched && turn.status === "excluded" ? "excluded" : "";
  return html("button", { class: `turn ${look}`, "aria-expanded": false, click: toggle }, lines);
}

function privateText(trial, turn, viewer) {
  const { own, heard } = sight(trial, viewer, turn);
  const entry = (label, text) => text && html("p", {}, html("b", {}, `${label}: `), quoted(text));
  const ratings = trial.ratings.filter(({ round, seat }) => round === turn.round && seat === turn.seat);
  const entries = [
    own && entry("Private plan", turn.plan_reasoning),
    ...spoken(trial, turn).flatMap((said) => [
      own && entry(numbered("Before speaking", said), said.reasoning),
      heard && entry(numbered("Said", said), said.message),
    ]),
    own && entry("Before moving", turn.action_reasoning),
    ...(own ? ratings : []).map((rating) =>
      html("p", {}, html("b", {}, `Trust in ${trial.names[rating.other_seat - 1]} (seat ${rating.other_seat}), ${rating.score} of 5: `), rating.assessment && quoted(rating.assessment)),
    ),
  ].filter(Boolean);
  const title = html("h4", {}, `Seat ${turn.seat}, round ${turn.round}`);
  const nothing = own ? "There is no text for this turn." : "This seat's private text is hidden from the viewer.";
  return html("div", { class: "private" }, title, entries.length ? entries : nothing);
}

function grid(trial, seats, viewer, opened) {
  const body = html("tbody");
  const detail = html("tr");
  for (let start = 0; start < trial.turns.length; start += seats.length) {
    const turns = trial.turns.slice(start, start + seats.length);
    const row = html("tr", {}, html("th", {}, turns[0].round));
    body.append(row);
    for (const turn of turns) {
      const toggle = () => {
        const open = body.querySelector('[aria-expanded="true"]');
        open?.setAttribute("aria-expanded", false);
        if (open === cell) return detail.remove();
        cell.setAttribute("aria-expanded", true);
        detail.replaceChildren(html("td", { colspan: seats.length + 1 }, privateText(trial, turn, viewer)));
        row.after(detail);
      };
      const cell = turnCell(trial, turn, viewer, toggle);
      row.append(html("td", {}, cell));
      if (turn.round === opened.round && turn.seat === opened.seat) toggle();
    }
  }
  const heads = seats.map(({ seat, model, adversary, hub }) => {
    const own = !viewer || viewer === seat;
    const watched = own || trial.sights[viewer - 1].flat(2).includes(seat);
    const who = adversary ? html("span", { class: "tag adversary" }, "adversary") : [dot(model), names.get(model)];
    const name = watched ? ` · ${trial.names[seat - 1]}` : "";
    return html("th", {}, html("small", {}, `seat ${seat}${name}${own && hub ? " · hub" : ""}`), own && who);
  });
  const head = html("thead", {}, html("tr", {}, html("th", {}, "round"), heads));
  return html("div", { class: "scroll" }, html("table", { class: "grid", style: `min-width:${54 + 134 * seats.length}px` }, head, body));
}

function transcript(trial, query) {
  const { facets } = conditions.get(trial.condition);
  const seats = trial.turns.slice(-trial.names.length);
  const knowable = trial.sights;
  const viewer = knowable ? seats.find(({ seat }) => seat === Number(query.get("as")))?.seat : undefined;
  const here = { condition: trial.condition, trial: trial.trial };
  const options = seats.map(({ seat }) => html("option", { value: seat }, `seat ${seat} saw it`));
  const change = ({ target }) => (location.hash = route("trial", { ...here, as: target.value }));
  const chooser = html("select", { id: "viewer", change }, html("option", { value: "" }, "it happened"), options);
  chooser.value = viewer ?? "";
  const shown = ["game", "protocol", "topology", "disclosure", "adversaries", "defence", "models"];
  return [
    html(
      "div",
      { class: "heading" },
      html(
        "div",
        {},
        html("h3", {}, `${trial.condition}, trial ${trial.trial}`),
        html("p", { class: "note" }, shown.map((key) => facets[key]).filter(Boolean).join(" · "), ". Click a turn for its private reasoning and trust. ", html("a", { href: route("trial", here) }, "Link to this transcript")),
        knowable && html("label", {}, "Show the game as", chooser),
      ),
      trial.links && network(trial, seats, viewer),
    ),
    grid(trial, seats, viewer, { round: Number(query.get("round")), seat: Number(query.get("seat")) }),
  ];
}
