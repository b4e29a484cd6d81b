"""A whole installation, started with the `toccata` command, and used through its API."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import httpx

from tests.material import REPOSITORY
from tests.servers import Server, eventually, free_port, postgres, redis

TOCCATA = [sys.executable, "-m", "toccata"]
OUTER_SETTINGS = ("DATABASE_URL", "REDIS_URL", "S3_URL", "TOCCATA_URL", "DJANGO_SETTINGS_MODULE")


class Install(ExitStack):
    def __init__(self, home, *, on_postgres_and_redis=False, **settings):
        super().__init__()
        outer = {name: value for name, value in os.environ.items() if name not in OUTER_SETTINGS}
        # Beside other tests, a nice worker would hardly get to run.
        ours = {"TOCCATA_HOME": str(home), "TOCCATA_WORKER_NICENESS": "0"}
        self.home, self.env = home, outer | ours | settings
        self.servers = {}
        if on_postgres_and_redis:
            self.servers = {"postgres": self.enter_context(postgres())}
            self.servers["redis"] = self.enter_context(redis())
            self.env["DATABASE_URL"] = self.servers["postgres"].address
            self.env["REDIS_URL"] = self.servers["redis"].address

    def run(self, *arguments, check=True):
        command = [*TOCCATA, *map(str, arguments)]
        ran = subprocess.run(command, env=self.env, cwd=REPOSITORY, capture_output=True, text=True)
        assert not (check and ran.returncode), ran.stderr
        return ran

    def evaluate(self, expression):
        """As text, with every model in reach."""
        return self.run(
            "manage", "shell", "--verbosity=0", "--command", f"print({expression})"
        ).stdout

    def start(self, *arguments, port=None, **options):
        address = port and f"http://127.0.0.1:{port}"
        server = Server([*TOCCATA, *arguments], port=port, address=address, env=self.env, **options)
        self.servers[f"{arguments[0]} {len(self.servers)}"] = self.enter_context(server)
        return server

    def web(self, command="serve", **options):
        """With no settings, it has its own worker."""
        port = free_port()
        server = self.start(
            command, "--port", str(port), port=port, stdout=subprocess.PIPE, text=True, **options
        )
        assert server.address in server.process.stdout.readline()
        return server

    def serve(self, command="serve", **options):
        server = self.web(command, **options)
        if "REDIS_URL" in self.env:
            self.start("worker", "--concurrency", "1", **options)
        return server

    def stock(self, references, *, pupils=1, school="School"):
        """A class that is set each reference: a recording, a score, or a pair of them."""
        pairs = [one if isinstance(one, tuple) else (one,) for one in references]
        order = {"references": [list(map(str, pair)) for pair in pairs], "pupils": pupils}
        script = f"from tests.stocking import stock; stock({school!r}, **{order!r})"
        printed = self.run("manage", "shell", "--no-imports", "--command", script).stdout
        return json.loads(printed, object_hook=lambda fields: SimpleNamespace(**fields))


def api(server, person, **options):
    headers = {"Authorization": f"Token {person.token}"}
    return httpx.Client(
        base_url=server.address, headers=headers, timeout=60, trust_env=False, **options
    )


def send(client, assignment, content):
    return client.post("/api/takes/", data={"assignment": assignment}, files={"recording": content})


def analysed(client, take, seconds=120):
    def look():
        found = client.get(f"/api/takes/{take}/").json()
        return found["analysis"]["state"] in ("done", "failed") and found

    return eventually(look, seconds)
