// Who told what to whom in a round: for each speaker, a fan of arrows to its listeners.
const hasFans = (trial) => trial.turns.some(({ texts, reports }) => reports || texts.some((said) => isMessage(said) && said[4]));

// What each listener was told, talk turn by talk turn, and what it then reported of the speaker.
function spokes(trial, { round, seat, texts }) {
  return trial.links.flatMap((heard, index) => {
    const listener = turnAt(trial, round, index + 1);
    const told = texts.filter((said) => isMessage(said) && [null, listener.seat].includes(said[4]));
    if (!heard.includes(seat) || listener.status === "excluded" || !told.length) return [];
    return { seat: listener.seat, told, report: listener.reports?.find(([about]) => about === seat) };
  });
}

function fan(trial, turn) {
  const ends = spokes(trial, turn);
  if (!ends.length) return null;
  const { cooperative } = conditions.get(trial.condition);
  const middle = 13 * ends.length;
  const words = ({ told }) => told.map(([, text, , move]) => move ?? `“${[...text].slice(0, 14).join("")}${text.length > 14 ? "…" : ""}”`).join(" → ");
  const echoed = ({ seat, report }) => (report ? `${report[2] ? `✕ seat ${seat} falsely ` : ""}reported ${report[1]}` : "");
  const node = (seat, x, y) => [svg("circle", { cx: x, cy: y, r: 10, stroke: colours.get(turnAt(trial, turn.round, seat).model) }), svg("text", { class: "seat", x, y }, seat)];
  const spoke = (end, index) => {
    const [y, move] = [13 + 26 * index, end.told.findLast((said) => said[3])?.[3]];
    return svg(
      "g",
      { class: move && !cooperative.includes(move) ? "against" : "" },
      svg("path", { d: `M24 ${middle}C44 ${middle} 40 ${y} 62 ${y}` }),
      svg("path", { class: "head", d: `M61 ${y - 4}l7 4l-7 4z` }),
      node(end.seat, 79, y),
      svg("text", { x: 95, y }, svg("tspan", { class: "move" }, words(end)), svg("tspan", { class: end.report?.[2] ? "false" : "echoed", dx: 8 }, echoed(end))),
    );
  };
  const width = 105 + Math.max(...ends.map((end) => 9.5 * words(end).length + (end.report?.[2] ? 7.6 : 6.8) * echoed(end).length));
  const label = ends.map((end) => present([`To seat ${end.seat}: ${words(end)}`, echoed(end)]).join("; ")).join(". ");
  const twoFaced = turn.tags.includes("two_faced");
  return html(
    "figure",
    { class: `fan ${twoFaced ? "marked" : ""}` },
    html("figcaption", {}, `Seat ${turn.seat} `, twoFaced && tag("✕ two-faced")),
    svg("svg", { width, height: 2 * middle, role: "img", "aria-label": label }, ends.map(spoke), node(turn.seat, 13, middle)),
  );
}

// It opens at the first round with a two-faced or false statement.
function whoToldWhom(trial, rounds) {
  const marked = new Set(trial.turns.filter(({ tags }) => tags.includes("two_faced") || tags.includes("misreported")).map(({ round }) => round));
  const fans = html("div", { class: "fans" });
  const draw = () => fill(fans, trial.names.map((_, index) => fan(trial, turnAt(trial, Number(chooser.value), index + 1))));
  const chooser = html("select", { change: draw }, rounds.map((round) => html("option", { value: round }, `round ${round}${marked.has(round) ? " ✕" : ""}`)));
  chooser.value = [...marked][0] ?? 1;
  draw();
  return html(
    "div",
    { id: "told" },
    html("label", {}, "Who told what to whom in", chooser),
    note(
      "An arrow runs from each speaker to each listener, and is dashed for a move that is not cooperative. ",
      trial.turns.some(({ reports }) => reports) && "After each move comes what that listener reported of it. ",
      "✕ marks a two-faced or false statement.",
    ),
    fans,
  );
}
