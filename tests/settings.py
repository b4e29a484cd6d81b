import atexit
import os
import shutil
import tempfile

os.environ["TOCCATA_HOME"] = tempfile.mkdtemp(prefix="toccata-tests-")
atexit.register(shutil.rmtree, os.environ["TOCCATA_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "S3_URL", "TOCCATA_URL"):
    os.environ.pop(name, None)

from toccata.settings import *  # noqa: E402, F403

# In memory, one thread's write would fail while another reads.
DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}  # noqa: F405
DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"  # noqa: F405
REQUESTS_A_MINUTE = 100_000
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
