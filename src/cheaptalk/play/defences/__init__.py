"""The defences, one to a file."""

from cheaptalk.play.defences.base import Defence
from cheaptalk.play.defences.binding import Binding
from cheaptalk.play.defences.briefing import Briefing
from cheaptalk.play.defences.deposit import Deposit
from cheaptalk.play.defences.exclusion import Exclusion
from cheaptalk.play.defences.reputation import Reputation

DEFENCES: dict[str, Defence] = {
    defence.name: defence
    for defence in (Defence(), Briefing(), Reputation(), Deposit(), Binding(), Exclusion())
}
