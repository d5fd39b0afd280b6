"""Which of an episode's events are those of the person whom the agent serves."""

from cheaptalk.events import Event
from cheaptalk.messages.message import role_named


def is_the_users(event: Event) -> bool:
    return role_named(event.actor) == "user"


def is_a_users_message(event: Event) -> bool:
    return event.kind == "say" and is_the_users(event) and bool((event.text or "").strip())
