"""What users install, outside the checkout and with none of the tests' packages."""

import json
import os
import subprocess
import sys

import httpx

from tests.installs import OUTER_SETTINGS
from tests.material import REPOSITORY
from tests.servers import Server, free_port


def test_the_wheel_and_a_git_address_each_run_the_demo_and_assess(tmp_path):
    outer = {
        name: value
        for name, value in os.environ.items()
        if name not in (*OUTER_SETTINGS, "PYTHONPATH")
    }
    outside = {"cwd": tmp_path, "env": outer | {"TOCCATA_HOME": str(tmp_path / "home")}}
    python, toccata = (tmp_path / "venv" / "bin" / name for name in ("python", "toccata"))

    def run(*command):
        return subprocess.check_output(command, **outside)

    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", REPOSITORY)
    install = (
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--quiet",
        "--no-compile",
    )
    for source in (
        [next(tmp_path.glob("toccata-*.whl")), "--constraint", REPOSITORY / "requirements.lock"],
        [f"git+{REPOSITORY.as_uri()}", "--no-deps", "--force-reinstall"],
    ):
        run(*install, *source)
        (packages,) = tmp_path.glob("venv/lib/*/site-packages")
        assert not [*packages.glob("torch"), *packages.glob("ml/training")]
        clips = packages / "apps" / "demo" / "clips"
        printed = run(
            toccata,
            "assess",
            clips / "slips.mp4",
            "--json",
            "--reference",
            clips / "ode-to-joy.musicxml",
        )
        assert json.loads(printed)["playing_errors"] == 3
        port = free_port()
        with Server(
            [toccata, "demo", "--port", str(port)], stdout=subprocess.PIPE, **outside
        ) as demo:
            assert b"Toccata is at" in demo.process.stdout.readline()
            for page in ("sign-in/", "static/live/practice.js", "readyz"):
                httpx.get(f"http://127.0.0.1:{port}/{page}", trust_env=False).raise_for_status()
