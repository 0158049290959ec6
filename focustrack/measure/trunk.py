"""The published weights of the large network's trunk: from a folder, the hub's cache, or once from the hub."""

import hashlib
import logging
import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from focustrack.common.errors import RefusedError, reason

REPOSITORY, REVISION, FILE = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
FOLDER_VARIABLE = "FOCUSTRACK_TRUNK"
ANSWER_SECONDS = 10


def find_trunk() -> Path:
    if not (find_spec("huggingface_hub") and find_spec("safetensors")):
        raise RefusedError('the best quality needs an extra: pip install ".[best]"')
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder).expanduser()
        return path if path.is_file() else path / FILE
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read as the library loads
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str):
        return Path(cached)
    try:
        # Asked first because it fails at once, where a download would go on trying.
        url = hub.hf_hub_url(REPOSITORY, FILE, revision=REVISION)
        hub.get_hf_file_metadata(url, token=False, timeout=ANSWER_SECONDS)
        logging.getLogger(__name__).warning("Downloading %s (88 MB) for the best quality, once", REPOSITORY)
        return Path(hub.hf_hub_download(REPOSITORY, FILE, revision=REVISION, token=False))
    except Exception as error:  # the library's errors have no common base
        raise RefusedError(
            f"cannot download {REPOSITORY} for the best quality ({reason(error)}); "
            f"connect once, or set {FOLDER_VARIABLE} to a folder that holds its {FILE}"
        ) from error


def read_trunk(path: Path) -> dict[str, np.ndarray]:
    from safetensors.numpy import load

    try:
        stored = path.read_bytes()
    except OSError as error:
        raise RefusedError(f"cannot read the trunk of the best quality from {path}: {reason(error)}") from error
    if hashlib.sha256(stored).hexdigest() != SHA256:
        raise RefusedError(f"{path} is damaged, or is not the {FILE} of {REPOSITORY} at {REVISION[:7]}; replace it")
    weights = load(stored)
    # The graph has no place for the token that masks patches, nor for the last normalisation.
    return {name: array for name, array in weights.items() if not name.startswith(("embeddings.mask", "layernorm."))}
