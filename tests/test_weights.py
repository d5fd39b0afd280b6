"""A `local:` model's files come from a hub's mirror, and are there offline afterwards."""

import hashlib
from pathlib import Path

import pytest
from huggingface_hub import constants, file_download, hf_api
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from cheaptalk.models.weights import folder_of
from tests.servers import serving

WANTED = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    """It serves the files that this gives, from `main` alone and by no commit's name."""

    def listing(request):
        entries = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in files]
        return JSONResponse(entries) if files else Response(status_code=403)

    def file(request):
        if (commit := files.get(name := request.path_params["name"])) is None:
            return Response(status_code=403)
        etag = hashlib.sha1(name.encode()).hexdigest()
        return Response(name, headers={"X-Repo-Commit": commit * 40, "ETag": etag})

    files = dict.fromkeys([*WANTED, "README.md", "onnx/config.json"], "a")
    with serving(
        Route("/api/models/a/b/tree/main", listing), Route("/a/b/resolve/main/{name}", file)
    ) as url:
        monkeypatch.setattr(hf_api.api, "endpoint", url)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        for module in (constants, file_download):  # Older versions copy it at import.
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        yield files


def test_a_model_loads_from_a_mirror_and_then_without_it(mirror):
    folder = folder_of("a/b")
    assert sorted(map(Path.read_text, folder.iterdir())) == WANTED
    mirror.clear()
    assert folder_of("a/b") == folder


def test_a_download_that_was_cut_short_or_is_partial_goes_on(mirror):
    mirror["vocab.json"] = None
    with pytest.raises(Exception, match=r"403|cannot find the requested files"):
        folder_of("a/b")
    mirror["vocab.json"] = "a"
    assert (folder_of("a/b") / "vocab.json").exists()
    (folder_of("a/b") / "model.safetensors").unlink()
    assert (folder_of("a/b") / "model.safetensors").exists()


def test_files_of_two_versions_or_no_weights_are_refused(mirror):
    mirror["tokenizer.json"] = "b"
    with pytest.raises(ValueError, match="changed at the hub"):
        folder_of("a/b")
    del mirror["model.safetensors"]
    with pytest.raises(ValueError, match="weights in safetensors"):
        folder_of("a/b")
