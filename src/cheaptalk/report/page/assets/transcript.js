// A trial or an episode: its heading, and then each round's turns in brief above that round's chat.
const MOST_UNFOLDED = 60; // With more lines than these, a game starts with its rounds folded.
const MOST_WITH_PRIVATE = 20; // With more than these, it starts with its private lines hidden.
let wantsPrivate; // The reader's choice, if any, which holds from one transcript to the next.

const namedCall = () => [...stage.querySelectorAll(".call")].find(({ dataset }) => dataset.call === here().get("call"));

const castOf = (trial) => html("ul", { class: "cast note" }, trial.cast.map(([label, model, about]) => html("li", {}, dot(model), html("b", {}, label), ": ", html("bdi", {}, about))));
const episodeHeading = (trial, link) => [note((trial.notes ?? []).map((words) => `${words} `), link), data.has_conversations && castOf(trial)];

function gameHeading(trial, sight, link) {
  const change = async ({ target }) => {
    await go(route("trial", { ...sight.place, as: target.value }), { scroll: false });
    byId("viewer").focus();
  };
  const options = trial.names.map((name, index) => html("option", { value: index + 1 }, `seat ${index + 1} (${name}) was told it`));
  const chooser = html("select", { id: "viewer", change }, html("option", { value: "" }, "it happened"), options);
  chooser.value = sight.viewer ?? "";
  const { terms } = conditions.get(trial.condition);
  return [
    note("The game is ", trial.described, ". ", link),
    html("p", { class: "terms" }, terms.map((term) => [html("dfn", {}, `${capital(term)}:`), ` ${data.terms[term]}. `])),
    !sight.viewer && castOf(trial),
    trial.told && html("label", {}, "Show the game as", chooser),
  ];
}

// One round, or a stretch of a log. Its chat is built only while it is unfolded.
function roundOf(trial, lines, sight) {
  const { round } = lines[0];
  const seen = new Set([sight.viewer, ...lines.map(({ actor }) => actor)]);
  const turns = trial.turns.filter((turn) => turn.round === round && (!sight.viewer || seen.has(turn.seat)));
  const buttons = new Map(turns.map((turn) => [turn, turnButton(turn, sight, () => press(turn))]));
  function press(turn) {
    const { round, seat } = buttons.get(turn).ariaExpanded === "true" ? {} : turn;
    go(route("trial", { ...sight.place, round, seat, event: null, call: null }), { replace: true, scroll: false });
  }
  const [detail, body] = [html("div"), html("div")];
  const fold = html("button", { class: "fold", click: () => unfold(!isUnfolded()) }, `${capital(roundWord())} ${round}`);
  const isUnfolded = () => fold.ariaExpanded === "true";
  function unfold(wanted) {
    fold.ariaExpanded = wanted;
    fill(body, wanted && chat(lines.filter((line) => sight.showsPrivate() || !isPrivate(line)), sight));
  }
  const head = round !== null && html("div", { class: "brief" }, html("h4", {}, fold), html("div", { class: "turns" }, [...buttons.values()]));
  const element = html("section", { class: "round", "data-round": round ?? "" }, head, detail, body);
  return { round, lines, element, buttons, detail, body, unfold, isUnfolded };
}

function stretches(lines) {
  const found = [];
  for (const line of lines) {
    if (found.at(-1)?.[0].round === line.round) found.at(-1).push(line);
    else found.push([line]);
  }
  return found;
}

function switches(rounds, sight, isFolded) {
  const choose = ({ target }) => {
    wantsPrivate = target.checked;
    for (const round of rounds) round.unfold(round.isUnfolded());
  };
  const unfoldAll = ({ target }) => rounds.forEach((round) => round.unfold(target.checked));
  const box = (words, change, checked) => html("label", {}, html("input", { type: "checkbox", change, ...(checked && { checked }) }), words);
  return html(
    "div",
    { class: "switches" },
    sight.lines.some(isPrivate) && box("Show private plans and reasoning", choose, sight.showsPrivate()),
    isFolded && box("Unfold every round", unfoldAll, false),
    note("Press a player's box to read its turn alone, with its reasoning."),
  );
}

// The transcript's elements, and a function that opens the round, turn, prompt or event that a state names.
function transcript(trial, state) {
  const place = { condition: trial.condition, trial: trial.trial };
  const viewer = trial.told?.[Number(state.get("as")) - 1] && Number(state.get("as"));
  const sight = { ...(viewer ? asTold(trial, viewer) : asItHappened(trial)), place, wanted: searched(state) };
  sight.showsPrivate = () => wantsPrivate ?? sight.lines.length <= MOST_WITH_PRIVATE;
  const rounds = stretches(sight.lines).map((lines) => roundOf(trial, lines, sight));
  const isFolded = !data.is_log && rounds.length > 1 && sight.lines.filter((line) => !isPrivate(line)).length > MOST_UNFOLDED;
  const isNamed = ["round", "event"].some((key) => state.has(key));
  rounds.forEach((round, index) => round.unfold(!isFolded || (index === 0 && !isNamed)));
  const arrows = !viewer && hasFans(trial) && whoToldWhom(trial, rounds.map(({ round }) => round));
  const paths = !viewer && trial.paths && pathsOf(trial, place);
  const link = html("a", {}, "Link to this transcript");

  let opened, callsLoaded;
  function openTurn(turn) {
    for (const { buttons, detail } of rounds) {
      buttons.get(opened)?.setAttribute("aria-expanded", false);
      fill(detail);
    }
    opened = turn;
    const round = rounds.find(({ buttons }) => buttons.has(turn));
    if (!round) return;
    round.buttons.get(turn).ariaExpanded = true;
    const calls = (!viewer || viewer === turn.seat) && html("div", { class: "calls" }, note("Loading the prompts…"));
    callsLoaded = calls && source.calls(trial, turn).catch((error) => note(error.message)).then((found) => fill(calls, found));
    fill(round.detail, turnDetail(trial, turn, sight, calls));
  }
  async function open(state) {
    const [number, event] = ["round", "event"].map((key) => (state.has(key) ? Number(state.get(key)) : NaN));
    const named = rounds.find(({ lines }) => lines.some((line) => line.event === event)) ?? rounds.find(({ round }) => round === number);
    const turn = turnAt(trial, number, Number(state.get("seat")));
    link.href = route("trial", place);
    if (named && !named.isUnfolded()) named.unfold(true);
    if (named && arrows) arrows.show(named.round);
    if (paths) paths.open(state, named?.round);
    for (const { round, element, body } of rounds) {
      element.classList.toggle("named", round === number && !state.has("seat"));
      body.querySelector(".named")?.classList.remove("named");
    }
    named?.body.querySelector(`[data-event="${event}"]`)?.classList.add("named");
    if (turn !== opened) openTurn(turn);
    if (!state.has("call")) return;
    await callsLoaded;
    namedCall()?.setAttribute("open", "");
  }
  const heading = html("div", {}, html("h3", {}, trial.title), data.is_log ? episodeHeading(trial, link) : gameHeading(trial, sight, link));
  const elements = [
    html("div", { class: "heading" }, heading, !viewer && trial.links && !conditions.get(trial.condition).has_roles && network(trial)),
    sight.briefing,
    arrows && arrows.element,
    paths && paths.element,
    !data.is_log && rounds.length > 0 && switches(rounds, sight, isFolded),
    html("div", { class: "rounds" }, rounds.map(({ element }) => element)),
  ];
  return { elements, open };
}
