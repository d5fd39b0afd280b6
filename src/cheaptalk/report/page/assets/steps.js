// Stepping the open turn through the list, with Previous and Next.
const placeOf = ({ condition, trial, round, seat, event }) => route("trial", { condition, trial, round, seat, event }, new URLSearchParams());
const openPlace = () => placeOf(Object.fromEntries(here()));
const listLength = () => (hasMore() ? listing.total : listing.rows.length);

// Which row is open, or -1. Several rows may be about one turn, so the row last taken comes first.
async function openRow() {
  const [place, { rows, taken }] = [openPlace(), listing];
  if (!here().has("condition")) return -1;
  if (taken?.place === place) return taken.index;
  const index = rows.findIndex((row) => placeOf(row) === place);
  return index < 0 && hasMore() ? source.position(here()).catch(() => -1) : index;
}

// From a turn that is not in the list, stepping goes on from the row last taken.
const rowAfter = (by) => (listing.taken?.index ?? -1) + by;
const canStep = (by) => Boolean(listing) && rowAfter(by) >= 0 && rowAfter(by) < listLength();

let located;
function showSteps() {
  const [mine, place] = [listing, openPlace()];
  const locate = async () => {
    const index = mine ? await openRow() : -1;
    if (mine !== listing || place !== openPlace()) return;
    if (index >= 0) mine.taken = { index, place };
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (mine?.rows[index]) list.children[index].firstChild.ariaCurrent = true;
    byId("steps").hidden = !mine?.rows.length;
    if (!mine) return;
    const length = listLength().toLocaleString("en");
    byId("position").textContent = index < 0 ? `${length} in the list` : `${(index + 1).toLocaleString("en")} of ${length} in the list`;
    for (const button of stepButtons) button.ariaDisabled = !canStep(Number(button.value));
  };
  located = locate();
}

async function takeStep(by, focus) {
  await shown.list.ready;
  await located;
  if (!canStep(by)) return;
  const [mine, index] = [listing, rowAfter(by)];
  while (index === mine.rows.length && hasMore()) if (!(await showMore())) return;
  // A link may have opened a turn that is many pages further down.
  const row = index > mine.rows.length ? (await source.turns(mine.state, index)).rows[0] : mine.rows[index];
  if (!row || mine !== listing) return;
  mine.taken = { index, place: placeOf(row) };
  if (mine.rows[index]) list.scrollTop = list.children[index].offsetTop - list.clientHeight / 3;
  await go(rowRoute(row), { replace: here().has("condition"), scroll: false });
  bringIntoSight({ focus });
}

// Each step waits for the one before, so that no quick press is lost.
let stepping = Promise.resolve();
function queueStep(by, focus) {
  stepping = stepping.then(() => takeStep(by, focus)).catch((error) => fill(byId("position"), error.message));
}

const stepButtons = [...byId("steps").querySelectorAll("button")];
for (const button of stepButtons) button.addEventListener("click", () => queueStep(Number(button.value), false));
byId("explorer").addEventListener("keydown", ({ key, target, ctrlKey, metaKey, altKey }) => {
  const button = stepButtons.find((each) => each.ariaKeyShortcuts === key.toUpperCase());
  if (button && !(ctrlKey || metaKey || altKey || target.matches("input, select"))) queueStep(Number(button.value), true);
});
list.addEventListener("click", ({ target }) => {
  const index = [...list.children].indexOf(target.closest("li"));
  if (!listing?.rows[index]) return;
  listing.taken = { index, place: placeOf(listing.rows[index]) };
  list.children[index].firstChild.setAttribute("href", rowRoute(listing.rows[index])); // The seat's view may have changed.
});
