"""Finding a `local:` model's files: in a folder, in the hub's cache, or at the Hugging Face hub."""

import json
from fnmatch import fnmatch
from pathlib import Path

_FILES = ("*.json", "model*.safetensors", "*.txt", "*.jinja", "tokenizer.model")
_CONFIG = "config.json"
"""Downloaded last, so that a download which was cut short is not taken for a model."""


def _is_whole(folder: Path) -> bool:
    """Another program may have put only the configuration, or only the weights, in the cache."""
    index, weights = folder / "model.safetensors.index.json", ["model.safetensors"]
    if index.exists():
        weights = json.loads(index.read_bytes())["weight_map"].values()
    needed = {*weights, "tokenizer_config.json"}
    return all((folder / file).exists() for file in needed) and any(folder.glob("tokenizer.*"))


def folder_of(name: str) -> Path:
    """A model that is downloaded needs no network, and stays the same when a run resumes."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

    kept = try_to_load_from_cache(name, _CONFIG)
    if isinstance(kept, str) and _is_whole(Path(kept).parent):
        return Path(kept).parent
    listed = (file for file in list_repo_files(name) if "/" not in file)
    wanted = [file for file in listed if any(fnmatch(file, kind) for kind in _FILES)]
    if _CONFIG not in wanted or not any(file.endswith(".safetensors") for file in wanted):
        raise ValueError(f"it does not have both {_CONFIG} and weights in safetensors")
    wanted.sort(key=lambda file: file == _CONFIG)
    # File by file, since a mirror may serve `main` but not the commit that a snapshot asks for.
    folders = {Path(hf_hub_download(name, file)).parent for file in wanted}
    if len(folders) > 1:
        raise ValueError("it changed at the hub during the download. Run the command again")
    return folders.pop()
