"""One trial: seating, network, stages and defences. Knows no model, file or clock."""
