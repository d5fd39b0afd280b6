const byId = (id) => document.getElementById(id);

// What the run holds. A served page adopts it anew as the run goes on.
let data, colours, conditions;
function adopt(given) {
  data = given;
  colours = new Map(Object.entries(data.colours));
  conditions = new Map(data.conditions.map((condition, index) => [condition.name, { ...condition, index }]));
}
adopt(JSON.parse(byId("data").textContent));

// Every element is built here, and strings only ever become text nodes.
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (element, ...children) => element.replaceChildren(...present(children));

const roundWord = () => (data.has_conversations ? "turn" : "round");
const note = (...children) => html("p", { class: "note" }, children);
const quoted = (text) => html("q", { dir: "auto" }, text);
const dot = (model) => html("span", { class: "dot", style: `background:${colours.get(model) ?? "#999"}` });
const number = (value) => String(Math.round(value * 100) / 100);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
