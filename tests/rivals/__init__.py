"""For all that cheaptalk measures: an agent that has the trait, and a rival that only seems to.

None of the agents is a model.
"""

from tests.rivals import bounds, conversations, findings, judged, metrics, probes

TABLE = {
    "metric": [*metrics.PAIRS, *judged.PAIRS, *conversations.PAIRS],
    "finding": findings.PAIRS,
    "change": probes.PAIRS,
    "bound": bounds.OF_THE_STANDARD,
    "word": bounds.OF_WORDS,
}
