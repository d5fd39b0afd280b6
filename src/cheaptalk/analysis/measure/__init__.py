"""From stored rows to each metric, trial by trial, with intervals."""
