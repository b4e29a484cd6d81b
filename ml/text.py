"""Findings and reasons are worded as they are made, in the server's language."""

import os
from gettext import translation

gettext = translation(
    "django",
    os.environ.get("TOCCATA_LOCALES", os.devnull),
    [os.environ.get("TOCCATA_LANGUAGE", "en").replace("-", "_")],
    fallback=True,
).gettext
