"""The secret in the monitor's address."""

import os
import re
import secrets
from pathlib import Path

from focustrack.common.errors import RefusedError, reason


def new_token() -> str:
    return secrets.token_urlsafe(24)


def kept_token(path: Path) -> str:
    """The one in a file. A missing file is made, with a new one that only its owner can read."""
    try:
        if not path.exists():
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                print(new_token(), file=file)
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            token = file.read(1024).strip()
    except OSError as error:
        raise RefusedError(f"--token-file {path}: {reason(error)}") from None
    if not re.fullmatch(r"[!-~]{16,256}", token):
        raise RefusedError(
            f"--token-file {path} must hold one word of 16 to 256 ASCII characters, saved as UTF-8; "
            "name a file that does not exist to have one made"
        )
    return token
