// The address holds the reader's place: `#TARGET?STATE`. The target is what to scroll to.
const FILTERS = ["in", "model", "kind", "text", "metric", "other", "in_round", "in_seat", "total"];
const PLACE = ["condition", "trial", "round", "seat", "event"];

function parse(hash) {
  const [target, query] = hash.slice(1).split(/\?(.*)/s);
  return { target, state: new URLSearchParams([...new URLSearchParams(query)].filter(([, value]) => value)) };
}
const here = () => parse(location.hash).state;
const only = (state, keys) => new URLSearchParams([...state].filter(([key]) => keys.includes(key)));

// The address of `target` with some of the present state changed. An empty value removes its key.
function route(target, changes = {}, state = here()) {
  for (const [key, value] of Object.entries(changes)) {
    if (value || value === 0) state.set(key, value);
    else state.delete(key);
  }
  return `#${target}${state.size ? `?${state}` : ""}`;
}
const trialRoute = (opened) => route("trial", opened, only(here(), FILTERS));

const targeted = (target) => byId({ turns: "explorer", trial: "transcript" }[target] ?? target);

function reveal(element) {
  if (isOfAnotherGame(element)) showGame("");
  for (let inside = element; inside; inside = inside.parentElement) if (inside.tagName === "DETAILS") inside.open = true;
  document.querySelector(".meant")?.classList.remove("meant");
  element.classList.add("meant");
  element.scrollIntoView();
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

// Bring on screen the prompt, the event, the turn, the round or the path that is open, or else the transcript's top.
function bringIntoSight({ focus = true } = {}) {
  const prompt = namedCall()?.firstChild;
  const turn = stage.querySelector('.turn[aria-expanded="true"], .round.named .turn');
  const event = stage.querySelector(".line.named");
  stage.scrollIntoView();
  stage.querySelector(".round.named")?.scrollIntoView();
  for (const part of [stage.querySelector(".private"), turn]) part?.scrollIntoView({ block: "nearest" });
  const path = here().has("path") && !turn ? byId("paths") : null;
  (prompt ?? path)?.scrollIntoView();
  if (event) {
    event.tabIndex = -1;
    event.scrollIntoView({ block: event.offsetHeight > innerHeight / 2 ? "start" : "center" });
  }
  if (focus) (prompt ?? event ?? turn ?? path ?? stage).focus({ preventScroll: true });
}

// Show what the address says. `scroll` also takes the reader, and the focus, to its target.
async function follow({ scroll = true } = {}) {
  const address = location.hash;
  const { target, state } = parse(address);
  const element = targeted(target);
  if (scroll && element) reveal(element);
  if (scroll && target === "turns") list.scrollTop = 0;
  await explore(state);
  if (scroll && target === "trial" && address === location.hash) bringIntoSight();
}

// An element as the nearest id and the child to take at each step below it. It outlasts a rebuild.
function pathTo(element) {
  const steps = [];
  for (; !element.id && element.parentElement; element = element.parentElement) steps.unshift([...element.parentElement.children].indexOf(element));
  return { id: element.id, steps };
}
function focusAt({ id, steps }) {
  document.activeElement.blur();
  steps.reduce((element, step) => element?.children[step], id ? byId(id) : document.documentElement)?.focus({ preventScroll: true });
}

// The place that is left keeps its focus, and how far the page and the list were scrolled, for Back.
function go(address, { replace = false, scroll = true } = {}) {
  history.replaceState({ scrollY, focus: pathTo(document.activeElement), list: placeInList() }, "");
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  history.scrollRestoration = "manual";
  return follow({ scroll });
}

async function arrive() {
  const [left, address] = [history.state, location.hash];
  await follow({ scroll: !left });
  if (!left?.focus || address !== location.hash) return;
  scrollTo(0, left.scrollY);
  focusAt(left.focus);
  await returnToList(left.list);
  if (left.focus.id === list.id && address === location.hash) focusAt(left.focus);
}

// A link that names only a target keeps the rest of the reader's place.
const within = (address) => (address.includes("?") ? address : route(address.slice(1)));

function start() {
  history.scrollRestoration = location.hash ? "manual" : "auto";
  addEventListener("hashchange", arrive);
  addEventListener("click", (event) => {
    const link = event.target.closest?.('a[href^="#"]');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(within(link.getAttribute("href")));
  });
  return follow();
}
