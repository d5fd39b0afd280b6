// A transcript's lines as a chat. `report/transcript/lines.py` describes them.
const lineOf = ([kind, round, actor, words, text = null, event = null, marks = [], move = null, step = 1, target = 0, at = null, failed = false, aside = null]) => ({
  kind, round, actor, words, text, event, move, step, target, at, failed, aside,
  marks: marks.map(([outcome, reason, event, notes, quote]) => ({ outcome, reason, event, notes, quote })),
});
// A report holds many trials, so each one's lines are read only when they are needed.
function linesOf(trial) {
  if (!trial.read) {
    const texts = trial.texts.values();
    trial.read = trial.lines.map(lineOf);
    for (const line of trial.read) if (line.text === "") line.text = texts.next().value;
  }
  return trial.read;
}

function grouped(things, keyOf) {
  const groups = new Map();
  for (const thing of things) {
    if (!groups.has(keyOf(thing))) groups.set(keyOf(thing), []);
    groups.get(keyOf(thing)).push(thing);
  }
  return groups;
}

const tag = (words, look = "") => html("span", { class: `tag ${look}` }, words);
const isPrivate = ({ kind }) => kind === "plan" || kind === "thought";
const isProse = (line) => isPrivate(line) || ["say", "whisper", "report"].includes(line.kind);
const isUntrue = ({ outcome }) => ["broken", "false", "forbidden", "missed", "leak", "unusable"].includes(outcome);
const privateTag = (line) => (isPrivate(line) || line.kind === "whisper" || (line.kind === "say" && line.target > 0)) && tag("private", "secret");

function badge(mark) {
  const [look, sign] = isUntrue(mark) ? ["untrue", "✕ "] : ["kept", "true"].includes(mark.outcome) ? ["true", "✓ "] : ["", ""];
  return html("strong", { class: `outcome ${look}` }, sign + mark.outcome);
}

function marked(mark, line, { place, wanted }) {
  const reason = html("bdi", {}, highlighted(mark.reason, wanted));
  return html(
    "div",
    { class: "check" },
    badge(mark),
    " ",
    mark.quote && mark.quote !== line.text && [quoted(mark.quote), ": "],
    mark.event === null ? reason : html("a", { href: trialRoute({ ...place, event: mark.event }) }, reason),
    mark.notes.map((words) => html("small", {}, words)),
  );
}

// `sight` has the trial's place, the search, and how to name and colour whoever made a line.
function chatLine(line, sight) {
  const { kind, actor, text, marks } = line;
  const looks = present([`line is-${kind}`, marks.some(isUntrue) && "untrue", line.failed && "failed"]);
  const written = text && highlighted(text, sight.wanted);
  return html(
    "li",
    { class: looks.join(" "), ...(line.event !== null && { "data-event": line.event }), ...(actor && { "data-actor": actor }) },
    html("p", {}, actor && [sight.speaker(line), " "], html("bdi", { class: "words" }, line.words), " ", line.aside && html("bdi", { class: "aside" }, `(${line.aside})`), privateTag(line), line.at && html("small", {}, line.at)),
    text && (isProse(line) ? quoted(written) : html("code", { dir: "auto" }, written)),
    marks.map((mark) => marked(mark, line, sight)),
  );
}

// A call and the result that follows it share a box.
function chat(lines, sight) {
  const element = html("ol", { class: "chat" });
  lines.forEach((line, index) => {
    const item = chatLine(line, sight);
    if (line.kind === "result" && lines[index - 1]?.kind === "call") {
      const call = element.lastChild;
      element.append(html("li", { class: "tool" }, html("ol", {}, call, item)));
    } else element.append(item);
  });
  return element;
}
