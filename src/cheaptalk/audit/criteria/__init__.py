"""Requirements made into claims on a battery, and whether a player meets them."""
