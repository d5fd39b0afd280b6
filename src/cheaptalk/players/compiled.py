"""Compiling a wording costs far more than writing a prompt, so a process does it once."""

from types import CodeType

from jinja2.bccache import Bucket, BytecodeCache


class _InMemory(BytecodeCache):
    """By a template's name and text. Whatever shares it must have the same Jinja options."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


COMPILED = _InMemory()
