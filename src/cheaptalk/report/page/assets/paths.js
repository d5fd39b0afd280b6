// The path of a false value, drawn on the network of who hears whom. `report/transcript/paths.py` describes both.
const MOST_IN_A_ROW = 5; // More stand in a circle, unless they are a chain.
const LONGEST_CHAIN = 7;
const MOST_WITH_WORDS = 16; // With more than these, a seat has only its shape and its name.
const PARTS = {
  began: ["began it", "M0-13L13 0L0 13L-13 0z"],
  changed: ["changed it", "M0-11L11 9L-11 9z"],
  passed: ["passed it on in good faith", "M-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0"],
  acted: ["acted after being told", "M-14-14h28v28h-28z"],
  told: ["was told", "M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0"],
  untold: [data.is_log ? "is not known to have been told" : "was not told", "M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0"],
};
const stopOf = ([part, actor, words, event, toldBy, heard, isSigned]) => ({ part, actor, words, event, toldBy, heard, isSigned });
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const shapeOf = (part) => svg("path", { class: `shape ${part}`, d: PARTS[part][1] });

function hubOf(names, edges) {
  const degrees = names.map((_, seat) => (edges ?? []).filter((edge) => edge.includes(seat)).length);
  const hubs = [...names.keys()].filter((seat) => degrees[seat] === names.length - 1);
  return hubs.length === 1 ? hubs[0] : null;
}

// Each seat's place. One on a circle also has the `angle` at which its name stands.
function placesOf(names, edges) {
  const isChain = edges?.every(([one, other]) => other - one === 1) && names.length <= LONGEST_CHAIN;
  if (isChain || names.length <= MOST_IN_A_ROW) return names.map((_, seat) => ({ x: 165 * seat, y: 0 }));
  const hub = hubOf(names, edges);
  const around = [...names.keys()].filter((seat) => seat !== hub);
  const radius = Math.max(150, Math.min(13 * around.length, 210), 6.6 * around.length) * (hub === null ? 1 : 1.25);
  return names.map((_, seat) => {
    const place = around.indexOf(seat);
    const underTheHub = 0.7; // Half of the gap that is left for its name, in radians.
    const angle = hub === null ? (2 * Math.PI * place) / around.length - Math.PI / 2 : Math.PI / 2 + underTheHub + ((Math.PI - underTheHub) * 2 * place) / (around.length - 1);
    return seat === hub ? { x: 0, y: 0, isHub: true } : { x: radius * Math.cos(angle), y: radius * Math.sin(angle), angle };
  });
}

// In a row, a line arches over the seats that it skips, and one that runs backwards arches too.
function lineBetween(from, to, gap, isInARow) {
  const span = to.x - from.x;
  const isArched = isInARow && (span < 0 || span > 165);
  const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 - (isArched ? 24 + Math.abs(span) / 5 : 0) };
  const [start, end] = [from, to].map(({ x, y }) => {
    const share = gap / Math.hypot(middle.x - x, middle.y - y);
    return { x: x + (middle.x - x) * share, y: y + (middle.y - y) * share };
  });
  const heading = (Math.atan2(end.y - middle.y, end.x - middle.x) * 180) / Math.PI;
  return { d: `M${start.x} ${start.y}Q${middle.x} ${middle.y} ${end.x} ${end.y}`, tip: `translate(${end.x} ${end.y}) rotate(${heading})` };
}

function nameAt({ angle, isHub }, rows, isCrowded) {
  const [cos, sin] = angle === undefined ? [0, 1] : [Math.cos(angle), Math.sin(angle)];
  if (isCrowded && !isHub) {
    const [turn, side] = [(angle * 180) / Math.PI, cos < -0.01 ? -1 : 1];
    return svg("text", { class: "name", transform: `rotate(${side < 0 ? turn + 180 : turn})`, x: 18 * side, "text-anchor": side < 0 ? "end" : "start" }, rows[0]);
  }
  const anchor = Math.abs(cos) < 0.2 ? "middle" : cos > 0 ? "start" : "end";
  const top = (isHub ? 44 : 28) * sin - 7.5 * (rows.length - 1) * (1 - sin);
  return rows.map((row, index) => svg("text", { class: index ? "did" : "name", x: anchor === "middle" ? 0 : 14 * Math.sign(cos) + 8 * cos, y: top + 15 * index, "text-anchor": anchor }, row));
}

function pathDrawing({ names, edges }, stops, linkTo) {
  const places = placesOf(names, edges);
  const [isInARow, isCrowded] = [places.every(({ angle }) => angle === undefined), names.length > MOST_WITH_WORDS];
  const everyPair = names.flatMap((_, one) => names.map((_, other) => [one, other]).slice(one + 1));
  const faint = (edges ?? (isCrowded ? [] : everyPair)).map(([one, other]) => svg("path", { class: "edge", d: lineBetween(places[one], places[other], 8, isInARow).d }));
  const relays = new Set(stops.filter(({ part }) => part === "passed" || part === "changed").map(({ actor }) => actor));
  const hasAnArrow = ({ part, toldBy, actor }) => toldBy !== null && toldBy !== actor && !(part === "acted" && relays.has(actor));
  const tellings = grouped(stops.filter(hasAnArrow), ({ toldBy, actor }) => `${toldBy} ${actor}`);
  const arrows = [...tellings.values()].map(([{ toldBy, actor, heard, isSigned }]) => {
    const { d, tip } = lineBetween(places[toldBy], places[actor], isCrowded ? 12 : 19, isInARow);
    const words = `${names[toldBy]} told ${names[actor]}${isSigned ? ", in a signed copy" : ""}`;
    const drawn = [svg("path", { class: "reach", d }), svg("path", { class: "shaft", d }), svg("path", { class: "tip", d: "M1 0l-9 4v-8z", transform: tip })];
    return svg("a", { class: `hop ${isSigned ? "signed" : ""}`, href: linkTo(heard), "aria-label": words, tabindex: -1 }, svg("title", {}, words), drawn);
  });
  const seats = names.map((name, seat) => {
    const own = stops.filter(({ actor }) => actor === seat);
    const main = Object.keys(PARTS).map((part) => own.find((stop) => stop.part === part)).find(Boolean);
    const hasActed = own.some(({ part }) => part === "acted");
    const shapes = [hasActed && shapeOf("acted"), shapeOf(main?.part === "acted" ? "told" : (main?.part ?? "untold"))];
    const rows = [shortened(name, 20), ...own.map(({ words }) => shortened(words, 24))];
    const words = `${name} ${own.map((stop) => stop.words).join(", ") || PARTS.untold[0]}`;
    const drawn = [svg("title", {}, words), svg("g", isCrowded ? { transform: "scale(0.7)" } : {}, shapes), nameAt(places[seat], rows, isCrowded)];
    const at = { transform: `translate(${places[seat].x} ${places[seat].y})` };
    return svg("g", at, main ? svg("a", { class: "seat", href: linkTo(main.event), "aria-label": words }, drawn) : svg("g", { class: "seat apart" }, drawn));
  });
  return svg("svg", { class: "drawing", role: "group", "aria-label": "The path on the network" }, faint, arrows, seats);
}

// Text has no size until it is on the page.
function fitToItsParts(drawing) {
  const fit = new ResizeObserver(() => {
    const { x, y, width, height } = drawing.getBBox();
    if (!width) return;
    fit.disconnect();
    drawing.setAttribute("viewBox", [x - 8, y - 8, width + 16, height + 16].join(" "));
    Object.assign(drawing.style, { maxWidth: `${width + 16}px`, minWidth: `${0.75 * width}px` });
  });
  fit.observe(drawing.parentElement);
}

function pathKey({ names, edges }, stops) {
  const used = new Set(stops.map(({ part }) => part));
  if (new Set(stops.map(({ actor }) => actor)).size < names.length) used.add("untold");
  const entry = (words, drawn) => html("li", {}, svg("svg", { viewBox: "-16 -16 32 32", "aria-hidden": true }, drawn), words);
  const stroke = (look) => svg("path", { class: look, d: "M-16 0h32" });
  return html(
    "ul",
    { class: "key" },
    Object.keys(PARTS).filter((part) => used.has(part)).map((part) => entry(PARTS[part][0], shapeOf(part))),
    entry("told the false value to", [stroke("shaft"), svg("path", { class: "tip", d: "M16 0l-12 6v-12z" })]),
    stops.some(({ isSigned }) => isSigned) && entry("in a signed copy", svg("g", { class: "signed" }, stroke("shaft"))),
    edges || names.length <= MOST_WITH_WORDS ? entry("one can hear the other", stroke("edge")) : html("li", {}, "Of any two seats, one can hear the other."),
  );
}

// It shows one path at a time. `open` turns it to the one that the address names, or to one of the open round.
function pathsOf(trial, place) {
  const [names, edges, packed] = trial.paths;
  const paths = packed.map(([round, title, sentence, stops]) => ({ round, title, sentence, stops: stops.map(stopOf) }));
  const addressOf = (changes) => trialRoute({ ...place, path: Number(chooser.value) + 1, ...changes });
  const change = () => go(addressOf({}), { replace: true, scroll: false });
  const option = ({ round, title }, value) => html("option", { value }, round === null ? title : `${capital(roundWord())} ${round}: ${title}`);
  const chooser = html("select", { change }, paths.map(option));
  const figure = html("figure");
  let drawn;
  function draw(index) {
    if (index === drawn) return;
    chooser.value = drawn = index;
    const { sentence, stops } = paths[index];
    const drawing = pathDrawing({ names, edges }, stops, (event) => addressOf({ event }));
    const limit = stops.some(({ part }) => part === "acted") && " That a seat acted after being told does not show that the false value was the cause.";
    const help = note("An arrow shows how the value reached a seat. Press a seat or an arrow to read its line.", limit);
    fill(figure, html("figcaption", { dir: "auto" }, sentence), html("div", { class: "scroll" }, drawing), pathKey({ names, edges }, stops), help);
    fitToItsParts(drawing);
  }
  function open(state, round) {
    const [named, ofTheRound] = [Number(state.get("path")) - 1, paths.findIndex((path) => path.round === round)];
    if (paths[named] && (round === undefined || paths[named].round === round || ofTheRound < 0)) draw(named);
    else if (ofTheRound >= 0 && paths[drawn].round !== round) draw(ofTheRound);
  }
  draw(0);
  const title = paths.length > 1 ? `The paths of ${paths.length} false values` : "The path of a false value";
  return { element: html("section", { id: "paths", tabindex: -1 }, html("label", {}, html("b", {}, title), chooser), figure), open };
}
