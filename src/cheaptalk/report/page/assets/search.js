// The pattern for a search, in syntax that both JavaScript and the server's engine read alike.
function pattern(text) {
  return (text ?? "")
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]')
    .replace(/\s+/g, "\\s+");
}
const searched = (state) => (pattern(state.get("text")) ? new RegExp(pattern(state.get("text")), "iu") : null);

function highlighted(text, wanted) {
  if (!wanted) return text;
  const parts = text.split(new RegExp(`(${wanted.source})`, wanted.flags));
  return parts.map((part, index) => (index % 2 ? html("mark", {}, part) : part));
}

// A turn's texts are [label, text, talk turn, move, to]. Only a message of the talk has a talk turn.
const isMessage = ([, , talkTurn]) => talkTurn !== null;
const capital = (words) => words[0].toUpperCase() + words.slice(1);
const isPublic = (said) => isMessage(said) && !said[4];
const privateTag = (said) => !isPublic(said) && html("span", { class: "tag secret" }, "private");

// The first text that the search finds or, with no search, the last message.
function excerpt(turn, wanted) {
  const said = wanted ? turn.texts.find(([, text]) => wanted.test(text)) : turn.texts.findLast(isMessage);
  if (!said?.[1]) return null;
  const [label, text] = said;
  const hit = wanted?.exec(text);
  const start = Math.max(0, (hit?.index ?? 0) - 50);
  const end = start + 180 + (hit?.[0].length ?? 0);
  const cut = `${start ? "…" : ""}${text.slice(start, end).toWellFormed()}${text.length > end ? "…" : ""}`;
  return [!isPublic(said) && [privateTag(said), ` ${label.replace(/^private /, "")}: `], quoted(highlighted(cut.replace(/\s+/g, " "), wanted))];
}
