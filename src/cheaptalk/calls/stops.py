"""Why a question got no answer."""


class TrialStopped(Exception):
    """This trial cannot go on now. The others can."""


class Stuck(TrialStopped):
    """The trial has come to a prompt that will never be answered."""


class SessionLost(TrialStopped):
    """A stateful agent may or may not have taken its turn, so its session cannot go on."""


class Halted(Exception):
    """This model takes no more calls. The reason is reported once, elsewhere."""
