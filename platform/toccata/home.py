"""The folder that holds a school's database, media and secret key."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    home = Path(os.environ.get("TOCCATA_HOME") or user_data_path("toccata")).absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    file = home / "secret-key"
    if not file.exists():
        # Linked into place whole, so that processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
            print(secrets.token_urlsafe(50), file=draft, flush=True)
            file.hardlink_to(draft.name)
    return file.read_text().strip()
