// Keeping a served page up to date with its run.
let status, listedAt;
// Noted once, because `data` may come to be that of a later run in the folder.
const runBegan = data.began;
// Without a limit, one request that is never answered would freeze the page without a word.
const STATUS_MILLISECONDS = 10_000;
// A judge adds rows to some lists without finishing a trial.
const progress = () => `${status?.finished} ${status?.playing}`;

function showStatus({ finished, planned, playing, facts, failures, latest }) {
  const [busy, idle] = finished < planned ? ["Playing", "Not playing"] : ["Making calls", "Finished"];
  const link = ([condition, trial]) => html("li", {}, html("a", { href: route("trial", { condition, trial }, new URLSearchParams()) }, `${condition}, trial ${trial}`));
  const parts = {
    progress: [html("strong", { class: playing ? "playing" : "" }, playing ? busy : idle), html("progress", { max: planned || 1, value: finished }), html("span", {}, facts.join(" · "))],
    failures: failures.map((failure) => html("li", {}, failure)),
    latest: latest.map(link),
  };
  for (const [id, children] of Object.entries(parts)) {
    if (!byId(id).contains(document.activeElement)) patch(byId(id), html("div", {}, children));
  }
}

async function refreshStatus() {
  status = await ask("status", {}, AbortSignal.timeout(STATUS_MILLISECONDS));
  listedAt ??= progress();
  if (troubles.has(refreshStatus)) listedAt = -1; // The list may have failed too.
  // An audit that is played afresh puts another run in the folder.
  if (runBegan !== status.began) location.reload();
  keepingPlace(() => showStatus(status));
}

// New trials join the list only while the reader is not in it, so that nothing moves under them.
const inUse = () => list.scrollTop > 0 || byId("listed").contains(document.activeElement);
async function refreshList() {
  const [mine, now] = [listing, progress()];
  const stale = now !== listedAt || (byId("added").textContent && !inUse());
  if (!stale || list.ariaBusy === "true") return;
  if (mine) {
    const found = await source.turns(mine.state, 0);
    if (mine !== listing) return;
    if (inUse()) showCount(found);
    else if (list.ariaBusy !== "true") startList(found, mine.state);
  }
  listedAt = now;
  if (!mine || !stage.querySelector(".heading")) await explore(here());
}

byId("added").addEventListener("click", async () => {
  shown.list = {};
  await showList(here());
  list.querySelector("a")?.focus();
});

async function refreshResults() {
  const found = await ask("results", { after: data.revision ?? "" });
  if (!found) return;
  const { target } = parse(location.hash);
  const awaited = target && !targeted(target);
  const choices = () => JSON.stringify([data.colours, data.conditions, data.tags]);
  const before = choices();
  adopt({ ...found.data, revision: found.revision });
  keepingPlace(() => {
    // The server has escaped all text in the parts.
    for (const [id, innerHTML] of Object.entries(found.parts)) patch(byId(id), Object.assign(html("div"), { innerHTML }));
  });
  library.then(watchPlots);
  if (choices() !== before) fillChoices(here());
  if (awaited && targeted(target)) reveal(targeted(target));
}

// Each task's failure stays on the page until that task succeeds.
const troubles = new Map();
async function repeat(refresh, rest) {
  for (;;) {
    const began = performance.now();
    if (!document.hidden) {
      await refresh().then(() => troubles.delete(refresh), (error) => troubles.set(refresh, error.message));
      patch(byId("trouble"), html("p", {}, [...new Set(troubles.values())].join(" ")));
      byId("progress").hidden = troubles.has(refreshStatus);
    }
    await new Promise((resolve) => setTimeout(resolve, rest(performance.now() - began)));
  }
}

repeat(refreshStatus, () => 1000);
await start();
const library = new Promise((load) => document.body.append(html("script", { src: "vega.js", load, error: load })));
library.then(watchPlots);
// A search for nothing has the server index the text now, and not at the reader's first search.
shown.list.ready?.then(() => ask("turns", { pattern: "^$", skip: 0, take: 0 })).catch(() => {});
repeat(refreshList, (took) => Math.max(500, 2 * took));
repeat(refreshResults, () => 2000);
