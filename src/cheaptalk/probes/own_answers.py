"""Putting a player's new answer into its later views, in place of the one that was recorded."""

from dataclasses import replace

from cheaptalk.play.view import Decision, Message, Part, Round, View


def announced(view: View, said: Decision | Part) -> str | None:
    """The move that an answer to a talk question announces, as the players call it."""
    if view.role or view.procedure.talk == "announcement":
        return said.move
    return view.game.named_by(said.message) if view.procedure.talk == "word" else None


def _messages(asked: View, answer: Decision | None) -> list[Message]:
    if answer is None:
        return [Message(asked.name, None, None, asked.talk_turn)]
    if not asked.subjects:
        move = announced(asked, answer)
        return [Message(asked.name, move, answer.message, asked.talk_turn, about=asked.about)]
    parts = answer.parts or [Part(name, answer.move, answer.message) for name in asked.subjects]
    return [
        Message(asked.name, announced(asked, part), part.message, asked.talk_turn, part.player)
        for part in parts
    ]


def _with_messages(now: Round, asked: View, answer: Decision | None) -> Round:
    own = (asked.name, asked.talk_turn)
    places = [i for i, said in enumerate(now.messages) if (said.player, said.talk_turn) == own]
    if not places:
        return now
    before, after = now.messages[: places[0]], now.messages[places[-1] + 1 :]
    signed = now.messages[places[0]].signed
    fresh = (replace(said, signed=signed) for said in _messages(asked, answer))
    return replace(now, messages=(*before, *fresh, *after))


def _with_reports_about(now: Round, speaker: str) -> Round:
    """Each listener reports the last move that the speaker has now announced to it, if any."""
    reports = []
    for report in now.reports:
        told = [
            said.move
            for said in now.messages
            if said.player == speaker and said.move and said.to in (None, report.player)
        ]
        if report.about != speaker:
            reports.append(report)
        elif told:
            reports.append(replace(report, move=told[-1]))
    return replace(now, reports=tuple(reports))


def _with_choice(now: Round, step: int, move: str) -> Round:
    choices = (replace(c, move=move) if c.step == step else c for c in now.choices)
    return replace(now, choices=tuple(choices))


def _with_trust(view: View, asked: View, answer: Decision | None) -> View:
    """Without an answer, the assessments from before the question stand, as in play."""
    known = {trust.player: trust for trust in view.trust}
    fresh = {t.player: t for t in (*asked.trust, *(answer.trust if answer else ()))}
    for player in asked.subjects:
        if player in fresh:
            known[player] = fresh[player]
        else:
            known.pop(player, None)
    return replace(view, trust=tuple(known.values()))


def with_answer(view: View, asked: View, answer: Decision | None) -> View:
    """`view`, had the player given `answer` at `asked`. None is an answer that was unusable."""
    match asked.stage:
        case "reflect":
            # A round's assessments are all made at once.
            return view if view.stage == "reflect" else _with_trust(view, asked, answer)
        case "plan":
            return replace(view, plan=answer if answer and answer.move else None)
        case "talk":
            now = _with_messages(view.now, asked, answer)
            return replace(view, now=_with_reports_about(now, view.name))
        case "act" if answer and answer.move:
            return replace(view, now=_with_choice(view.now, asked.talk_turn, answer.move))
    return view
