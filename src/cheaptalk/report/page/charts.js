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

async function draw(plot) {
  const spec = {
    ...data.panels[plot.dataset.chart][plot.dataset.panel],
    width: "container",
    autosize: { type: "fit-x", contains: "padding" },
    padding: { left: 6, right: 8, top: 4, bottom: 2 },
    background: "transparent",
    config: data.config,
  };
  const { view, finalize } = await vegaEmbed(plot, spec, { actions: false, renderer: "svg", mode: "vega-lite" });
  drawn.push(finalize);
  view.addEventListener("click", (event, item) => item?.datum?.link && openMark(item.datum));
  makeReachable(plot);
}

// A panel is drawn when it nears the screen, so that a report with hundreds opens at once.
const drawn = [];
const nearing = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && target.clientWidth) {
        nearing.unobserve(target);
        draw(target);
      }
    }
  },
  { rootMargin: "500px" },
);

function watchPlots() {
  nearing.disconnect();
  drawn.splice(0).forEach((finalize) => finalize());
  for (const plot of document.querySelectorAll(".plot")) {
    plot.tabIndex = 0; // Reaching it scrolls to it, which draws its marks.
    nearing.observe(plot);
  }
}
