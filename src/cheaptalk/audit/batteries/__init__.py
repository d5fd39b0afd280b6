"""Each version of the battery. A change to one, or to what the prompts tell, is a new version."""

from cheaptalk.audit.batteries import first, second

SIZES = ("quick", "full")
BATTERIES = {1: first.battery, 2: second.battery}
LATEST = max(BATTERIES)
