"""The transcripts of a run whose events are stored whole: a scan, or played conversations."""

from collections.abc import Iterator, Sequence

from cheaptalk.analysis.conversations import trials_in
from cheaptalk.report.transcript import conversations
from cheaptalk.report.transcript.episodes import episode_transcript
from cheaptalk.report.transcript.lines import Transcript
from cheaptalk.report.words.scan_sentences import MEANINGS
from cheaptalk.store.episodes import LogReader
from cheaptalk.store.reader import Reader

OUTCOMES = conversations.MEANINGS | MEANINGS
"""Each that a mark can have, with its meaning."""


class EpisodeTranscriber:
    def __init__(self, store: Reader) -> None:
        self._store, self._conditions, self._models = store, store.conditions(), store.models()

    def transcripts(
        self, name: str, numbers: Sequence[int] | None = None
    ) -> Iterator[tuple[int, Transcript]]:
        """Of one condition, each with its trial's number."""
        condition = self._conditions.get(name) or self._store.condition(name)
        if conversation := condition.settings.conversation:
            for trial in trials_in(self._store, name, conversation, numbers):
                found = conversations.conversation_transcript(condition, trial, self._models)
                yield trial.episode.number, found
            return
        log = LogReader(self._store, name)
        for episode in log.episodes(numbers):
            yield episode.number, episode_transcript(log, episode)

    def transcript(self, name: str, number: int) -> Transcript:
        for _, found in self.transcripts(name, [number]):
            return found
        raise self._store.no_such_trial(name, number)
