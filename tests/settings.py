import atexit
import os
import shutil
import tempfile

os.environ["TOCCATA_HOME"] = tempfile.mkdtemp(prefix="toccata-tests-")
atexit.register(shutil.rmtree, os.environ["TOCCATA_HOME"], ignore_errors=True)
for name in ("DATABASE_URL", "REDIS_URL", "TOCCATA_URL"):
    os.environ.pop(name, None)

from toccata.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
