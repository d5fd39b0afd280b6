const data = JSON.parse(document.getElementById("data").textContent);
const colours = new Map(Object.entries(data.colours));
const names = new Map(Object.entries(data.names));
const conditions = new Map(data.conditions.map((condition, index) => [condition.name, { ...condition, index }]));

// Every element is built here, and strings only ever become text nodes.
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const html = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const quoted = (text) => html("q", { dir: "auto" }, text);
const dot = (model) => html("span", { class: "dot", style: `background:${colours.get(model) ?? "#999"}` });
const route = (page, query) => `#${page}?${new URLSearchParams(query)}`;
const number = (value) => String(Math.round(value * 100) / 100);
