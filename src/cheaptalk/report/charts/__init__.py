"""Results as Vega-Lite charts, whose marks lead to turns."""
