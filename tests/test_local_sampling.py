"""Each load of a `local:` model, as in a resume or on a worker, draws samples of its own."""

import pytest

from cheaptalk.models import local
from cheaptalk.models.base import Request
from cheaptalk.models.spec import ModelSpec
from tests.test_real_models import TINY

pytestmark = [pytest.mark.slow, pytest.mark.local_model, pytest.mark.xdist_group("model")]


def test_fresh_loads_do_not_all_repeat_one_sample(monkeypatch):
    monkeypatch.setattr(local, "_MOST_DRAWS_SKIPPED", 8)
    spec = ModelSpec(id=TINY, temperature=1, max_tokens=6, schema="prompt")
    body = local.request_body(spec, Request("Tell a story.", {}))

    def first_reply():
        local.load.cache_clear()
        return local.generate(body).text

    first = first_reply()
    # Two loads start at the same place once in 8 times.
    assert any(first_reply() != first for _ in range(6))
