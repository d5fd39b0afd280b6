// Changing the page under a reader, who keeps the focus, the selection and what was unfolded.
const alike = (old, fresh) => old.nodeName === fresh.nodeName && old.id === fresh.id;

function patchNode(old, fresh) {
  if (!old.tagName) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  const readers = (name) => name === "open" || name === "tabindex" || (name === "class" && old.matches(".meant, .plot"));
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (readers(name) || value === old.getAttribute(name)) continue;
    if (value !== null) old.setAttribute(name, value);
    else if (!old.matches(".plot")) old.removeAttribute(name);
  }
  if (!old.matches(".plot")) patch(old, fresh);
}

// Give `parent` the children of `model`, keeping each of its own that has a counterpart.
function patch(parent, model) {
  const ids = new Set([...model.children].map(({ id }) => id));
  for (const child of [...parent.children]) if (child.id && !ids.has(child.id)) child.remove();
  let old = parent.firstChild;
  const dropUntil = (kept) => {
    while (old !== kept) {
      const next = old.nextSibling;
      old.remove();
      old = next;
    }
  };
  for (const fresh of [...model.childNodes]) {
    let match = old;
    while (match && !alike(match, fresh)) match = fresh.id || !match.id ? match.nextSibling : null;
    if (match) {
      dropUntil(match);
      patchNode(match, fresh);
      old = match.nextSibling;
    } else {
      parent.insertBefore(fresh, old);
    }
  }
  dropUntil(null);
}

// Make a `change` above what the reader is looking at without moving it.
function keepingPlace(change) {
  const working = byId("explorer").contains(document.activeElement) || location.hash;
  const blocks = document.querySelectorAll("#answers > section, figure, #explorer, #reference > section");
  const seen = [...blocks].map((block) => [block, block.getBoundingClientRect()]);
  const [anchor, before] = seen.find(([, { bottom }]) => bottom > innerHeight / 2) ?? [];
  const atTop = !scrollY && !(working && anchor === byId("explorer"));
  change();
  if (anchor?.isConnected && !atTop) scrollBy(0, anchor.getBoundingClientRect().top - before.top);
}
