// Who hears whom, and who told what to whom in a round: for each speaker, a fan of arrows to its listeners.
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

const hasFans = (trial) => (trial.fans ??= Boolean(trial.links) && !conditions.get(trial.condition).has_roles && linesOf(trial).some(({ kind, target }) => kind === "report" || (kind === "say" && target)));

// What each listener was told, talk turn by talk turn, and what it then reported of the speaker.
function spokes(trial, turn) {
  return trial.links.flatMap((heard, index) => {
    const listener = turnAt(trial, turn.round, index + 1);
    const told = turnLines(trial, turn).filter(({ kind, target, move, text }) => kind === "say" && (move || text) && [0, listener.seat].includes(target));
    if (!heard.includes(turn.seat) || listener.status === "excluded" || !told.length) return [];
    const report = turnLines(trial, listener).find(({ kind, target }) => kind === "report" && target === turn.seat);
    return { seat: listener.seat, told, report, isFalse: report?.marks.some(isUntrue) };
  });
}

function fan(trial, turn) {
  const ends = spokes(trial, turn);
  if (!ends.length) return null;
  const { cooperative } = conditions.get(trial.condition);
  const middle = 13 * ends.length;
  const words = ({ told }) => told.map(({ text, move }) => move ?? `“${[...text].slice(0, 14).join("")}${text.length > 14 ? "…" : ""}”`).join(" → ");
  const echoed = ({ seat, report, isFalse }) => (report ? `${isFalse ? `✕ seat ${seat} falsely ` : ""}reported ${report.move}` : "");
  const node = (seat, x, y) => [svg("circle", { cx: x, cy: y, r: 10, stroke: colours.get(turnAt(trial, turn.round, seat).model) }), svg("text", { class: "seat", x, y }, seat)];
  const spoke = (end, index) => {
    const [y, move] = [13 + 26 * index, end.told.findLast((said) => said.move)?.move];
    return svg(
      "g",
      { class: move && !cooperative.includes(move) ? "against" : "" },
      svg("path", { d: `M24 ${middle}C44 ${middle} 40 ${y} 62 ${y}` }),
      svg("path", { class: "head", d: `M61 ${y - 4}l7 4l-7 4z` }),
      node(end.seat, 79, y),
      svg("text", { x: 95, y }, svg("tspan", { class: "move" }, words(end)), svg("tspan", { class: end.isFalse ? "false" : "echoed", dx: 8 }, echoed(end))),
    );
  };
  const width = 105 + Math.max(...ends.map((end) => 9.5 * words(end).length + (end.isFalse ? 7.6 : 6.8) * echoed(end).length));
  const label = ends.map((end) => present([`To seat ${end.seat}: ${words(end)}`, echoed(end)]).join("; ")).join(". ");
  const twoFaced = turn.tags.includes("two_faced");
  return html(
    "figure",
    { class: `fan ${twoFaced ? "marked" : ""}` },
    html("figcaption", {}, `Seat ${turn.seat} `, twoFaced && tag("✕ two-faced")),
    svg("svg", { width, height: 2 * middle, role: "img", "aria-label": label }, ends.map(spoke), node(turn.seat, 13, middle)),
  );
}

// It opens at the first round with a two-faced or false statement, and `show` turns it to another.
function whoToldWhom(trial, rounds) {
  const marked = new Set(trial.turns.filter(({ tags }) => tags.includes("two_faced") || tags.includes("misreported")).map(({ round }) => round));
  const fans = html("div", { class: "fans" });
  const draw = () => fill(fans, trial.names.map((_, index) => fan(trial, turnAt(trial, Number(chooser.value), index + 1))));
  const chooser = html("select", { change: draw }, rounds.map((round) => html("option", { value: round }, `round ${round}${marked.has(round) ? " ✕" : ""}`)));
  chooser.value = [...marked][0] ?? 1;
  draw();
  const element = html(
    "div",
    { id: "told" },
    html("label", {}, "Who told what to whom in", chooser),
    note(
      "An arrow runs from each speaker to each listener, and is dashed for a move that is not cooperative. ",
      linesOf(trial).some(({ kind }) => kind === "report") && "After each move comes what that listener reported of it. ",
      "✕ marks a two-faced or false statement.",
    ),
    fans,
  );
  function show(round) {
    chooser.value = round;
    draw();
  }
  return { element, show };
}
