function openMark({ link }) {
  byId("vg-tooltip-element")?.classList.remove("visible");
  go(link.startsWith("#") ? within(link) : `#turns?${link}`);
}

// Each mark becomes one stop for the keyboard, though several shapes may draw it.
function makeReachable(plot) {
  const reached = new Set();
  for (const shape of plot.querySelectorAll(".mark-symbol path, .mark-rect path")) {
    const mark = shape.__data__?.datum;
    if (!mark?.link || reached.has(mark.link)) continue;
    reached.add(mark.link);
    const keydown = ({ key }) => key === "Enter" && openMark(shape.__data__.datum);
    build(shape, { tabindex: 0, role: "link", "aria-label": mark.tip, keydown }, []);
  }
}

const specOf = (plot) => data.panels[plot.dataset.chart][plot.dataset.panel];
const stops = (plot) => [...plot.querySelectorAll("[role=link]")];

// For each plot: the spec that it was drawn from, and how to free it.
const drawn = new Map();
async function draw(plot) {
  const spec = {
    ...specOf(plot),
    width: "container",
    autosize: { type: "fit-x", contains: "padding" },
    padding: { left: 6, right: 8, top: 4, bottom: 2 },
    background: "transparent",
    config: data.config,
  };
  const [focused, drawing] = [stops(plot).indexOf(document.activeElement), { spec: JSON.stringify(specOf(plot)) }];
  drawn.get(plot)?.finalize?.();
  drawn.set(plot, drawing);
  const { view, finalize } = await vegaEmbed(plot, spec, { actions: false, renderer: "svg", mode: "vega-lite" });
  drawing.finalize = finalize;
  view.addEventListener("click", (event, item) => item?.datum?.link && openMark(item.datum));
  makeReachable(plot);
  stops(plot)[focused]?.focus({ preventScroll: true });
}

// A panel is drawn when it nears the screen, so that a report with hundreds opens at once.
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.clientWidth) {
        nearing.unobserve(target);
        draw(target).catch((error) => fill(target, note(`This chart could not be drawn: ${error.message}`)));
      }
    }
  },
  { rootMargin: "500px" },
);

// A plot stays as it is until its spec changes.
function watchPlots() {
  nearing.disconnect();
  for (const [plot, { finalize }] of drawn) {
    if (plot.isConnected) continue;
    finalize?.();
    drawn.delete(plot);
  }
  for (const plot of document.querySelectorAll(".plot")) {
    plot.tabIndex = 0; // Reaching it scrolls to it, which draws its marks.
    if (drawn.get(plot)?.spec !== JSON.stringify(specOf(plot))) nearing.observe(plot);
  }
}
