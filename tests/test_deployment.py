"""The compose file's own commands and settings, run as plain processes, with media in S3."""

import json
import re
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress

import boto3
import httpx
import pytest
import yaml
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from websockets.sync.client import connect

from tests.installs import Install, analysed, api, send
from tests.material import CLIPS, PROGRAMS, REPOSITORY, SCORE, ffmpeg, program
from tests.servers import QUIET, Server, eventually, free_port
from tests.streaming import practice_path, records_of, socket_options, stream, until

DOCKER = REPOSITORY / "docker"


def composed(folder, address):
    shutil.copytree(DOCKER, folder)
    (folder / ".env").write_text(f"TOCCATA_URL={address}\nPOSTGRES_PASSWORD=secret\n")
    file = folder / "compose.yaml"
    printed = subprocess.check_output([program("docker-compose"), "-f", file, "config"], cwd=folder)
    return yaml.safe_load(printed)["services"]


@pytest.fixture
def bucket(tmp_path):
    if not shutil.which("weed", path=PROGRAMS):
        pytest.skip("SeaweedFS is not installed: it comes from conda-forge")
    ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
    flags = [f"-{name}.port={port}" for name, port in ports.items()]
    flags += [f"-{name}.port.grpc={free_port()}" for name in ports]
    keys = {"accessKey": "key", "secretKey": "a/secret"}
    identity = {
        "name": "toccata",
        "credentials": [keys],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (tmp_path / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [program("weed"), "server", "-s3", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *flags]
    command += [f"-dir={tmp_path}", f"-s3.config={tmp_path}/s3.json", "-s3.port.iceberg=0"]
    command += [
        "-master.volumeSizeLimitMB=16",
        "-volume.max=0",
        "-master.telemetry=false",
        "-volume.preStopSeconds=0",
    ]
    with Server(command, port=ports["s3"], cwd=tmp_path, **QUIET):
        made = boto3.resource(
            "s3",
            endpoint_url=f"http://127.0.0.1:{ports['s3']}",
            aws_access_key_id="key",
            aws_secret_access_key="a/secret",
            config=Config(proxies={}),
        ).Bucket("media")

        def is_made():
            with suppress(BotoCoreError, ClientError):
                return made.create()

        eventually(is_made)
        made.url = f"http://key:a%2Fsecret@127.0.0.1:{ports['s3']}/media"
        yield made


def test_the_compose_file_as_plain_processes(tmp_path, bucket):
    port, web_port = free_port(), free_port()
    address = f"https://localhost:{port}"
    services = composed(tmp_path / "docker", address)
    assert [name for name, service in services.items() if service.get("ports")] == ["https"]
    assert re.search("^USER toccata$", (DOCKER / "Dockerfile").read_text(), re.MULTILINE)
    env = {
        name: services["web"]["environment"][name]
        for name in ("TOCCATA_URL", "FORWARDED_ALLOW_IPS")
    }
    with Install(tmp_path / "web", on_postgres_and_redis=True, S3_URL=bucket.url, **env) as install:
        school = install.stock([SCORE])
        local = {"0.0.0.0": "127.0.0.1", "8000": str(web_port)}
        web = install.start(
            *(local.get(word, word) for word in services["web"]["command"][1:]),
            port=web_port,
            **QUIET,
        )
        install.env["TOCCATA_SECRET_KEY"] = (install.home / "secret-key").read_text().strip()
        assert "no issues (0 silenced)" in install.run("manage", "check", "--deploy").stdout
        # As on another machine: it shares no folder with the web server.
        install.env = install.env | {"TOCCATA_HOME": str(tmp_path / "worker")}
        for name in ("worker", "scheduler"):
            install.start(*services[name]["command"][1:])
        health = [
            word.replace("8000", str(web_port)) for word in services["web"]["healthcheck"]["test"]
        ]
        subprocess.run([sys.executable, *health[2:]], check=True)

        caddyfile = tmp_path / "docker" / "Caddyfile"
        caddyfile.write_text(
            caddyfile.read_text().replace(
                "admin off", f"admin off\nhttp_port {free_port()}\ndefault_bind 127.0.0.1"
            )
        )
        proxy = {
            "TOCCATA_URL": address,
            "TOCCATA_WEB": f"127.0.0.1:{web_port}",
            "HOME": str(tmp_path),
        }
        https = install.enter_context(
            Server(
                [program("caddy"), "run", "--config", caddyfile],
                port=port,
                address=address,
                env=proxy,
                **QUIET,
            )
        )
        eventually(lambda: list(tmp_path.glob(".local/**/localhost.crt")))
        trust = ssl.create_default_context(cafile=next(tmp_path.glob(".local/**/root.crt")))
        pupil, admin = (
            api(https, person, verify=trust) for person in (school.pupils[0], school.teacher)
        )
        assert "max-age" in pupil.get("/sign-in/").headers["Strict-Transport-Security"]
        assert httpx.get(f"{web.address}/sign-in/", trust_env=False).status_code == 301
        assert pupil.get("/readyz").text == "ok"

        clip = ffmpeg(
            "-i",
            CLIPS / "slips.mp4",
            "-t",
            "9",
            "-c",
            "copy",
            "-metadata",
            "location=+51.5+000.1/",
            tmp_path / "take.mov",
        )
        take = analysed(pupil, send(pupil, school.work[0], clip.read_bytes()).json()["id"])
        video = f"/media/{take['analysis']['id']}/playable"
        part, whole = pupil.get(video, headers={"Range": "bytes=4-11"}), pupil.get(video)
        assert (take["result"]["playing_errors"], part.status_code) == (2, 206)
        assert (part.content, part.headers["Content-Type"]) == (whole.content[4:12], "video/mp4")
        assert pupil.get(video, headers={"Range": "bytes=99999999-"}).status_code == 416
        assert pupil.get(f"/api/takes/{take['id']}/pitch/?time=1&pitch=64").status_code == 200
        assert not any(b"+51.5" in stored.get()["Body"].read() for stored in bucket.objects.all())
        assert not list(tmp_path.glob("w*/media/**/*"))

        path = practice_path(school.pupils[0], school.work[0])
        with connect(**socket_options(https, school.pupils[0], path), ssl=trust) as socket:
            socket.send("play")
            stream(socket, records_of(clip, 2))
            socket.send("finish")
            assert (
                analysed(pupil, until(socket, "finished")["take"])["result"]["playing_errors"] == 2
            )
        assert 'toccata_jobs{state="failed"} 0.0' in admin.get("/api/metrics/").text

        admin.post(f"/api/members/{school.pupils[0].member}/erase/", json={"name": "Pupil0"})
        assert sorted(stored.key.split("/")[0] for stored in bucket.objects.all()) == [
            "analyses",
            "analyses",
            "scores",
        ]
        install.servers["redis"].kill()
        assert [admin.get(check).text for check in ("/healthz", "/readyz")] == [
            "ok",
            "not working: queue",
        ]
