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

const capital = (words) => words[0].toUpperCase() + words.slice(1);

// Of a game's turn, a search covers what was written. Of a log's line, also who, where, and what settles it.
function isFound({ lines, title, actor }, wanted) {
  const texts = data.is_log ? [title, actor?.[0], lines[0].words, lines[0].text, ...lines[0].marks.map(({ reason }) => reason)] : lines.map(({ text }) => text);
  return texts.some((text) => text && wanted.test(text));
}

// The start of a text, or its part around what the search finds.
function clipped(text, wanted) {
  const hit = wanted?.exec(text);
  const start = Math.max(0, (hit?.index ?? 0) - 50);
  const end = start + 180 + (hit?.[0].length ?? 0);
  const cut = `${start ? "…" : ""}${text.slice(start, end).toWellFormed()}${text.length > end ? "…" : ""}`;
  return highlighted(cut.replace(/\s+/g, " "), wanted);
}

// The first of a turn's texts that the search finds or, with no search, its last message.
function excerpt(lines, wanted) {
  const line = wanted ? lines.find(({ text }) => text && wanted.test(text)) : lines.findLast(({ kind }) => kind === "say");
  return line?.text && [privateTag(line) && [privateTag(line), ` ${line.words}: `], quoted(clipped(line.text, wanted))];
}
