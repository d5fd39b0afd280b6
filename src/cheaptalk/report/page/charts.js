// A panel is drawn when it nears the screen, so that a report with hundreds opens at once.
async function draw(plot) {
  const spec = {
    ...data.panels[plot.dataset.chart][plot.dataset.panel],
    width: "container",
    autosize: { type: "fit-x", contains: "padding" },
    padding: { left: 6, right: 8, top: 4, bottom: 2 },
    config: data.config,
  };
  const { view } = await vegaEmbed(plot, spec, { actions: false, renderer: "svg", mode: "vega-lite" });
  view.addEventListener("click", (event, item) => {
    if (!item?.datum?.link) return;
    const { link } = item.datum;
    if (link.startsWith("#")) document.querySelector(link).open = true;
    location.hash = link.startsWith("#") ? link : `#turns?${link}`;
    document.getElementById("vg-tooltip-element")?.classList.remove("visible");
  });
}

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
document.querySelectorAll(".plot").forEach((plot) => nearing.observe(plot));
