"""A school is backed up while it runs, and restored into an empty install on the other database."""

import json
import re

import httpx

from tests.drills.ledger import QUICK, Ledger, a_take
from tests.drills.mishaps import sign_in
from tests.installs import Install
from tests.material import CLIPS, SCORE, ffmpeg

LINK = re.compile(r'(?:href|src|data-hands|data-notation)="(/[^"#]*)')
# Opening these changes them, or they differ each time.
SKIPPED = re.compile(r"/static/|/news/|/audit/|/privacy/|\.zip|/live/")
TOKEN = re.compile(rb'name="csrfmiddlewaretoken" value="\w+"')


# Postgres keeps the keys of JSON in an order of its own.
DATA = re.compile(rb'(?<=type="application/json">).*?(?=</script>)|^{.*}$')


def _in_order(found):
    return json.dumps(json.loads(found[0]), sort_keys=True).encode()


def everything_seen(server, people):
    """Each page and file that each of them can reach by links."""
    seen = {}
    for person in people:
        with httpx.Client(base_url=server.address, trust_env=False, timeout=60) as browser:
            sign_in(browser, person)
            waiting = {"/", "/api/takes/", "/api/reviews/"}
            while waiting:
                answer = browser.get(address := waiting.pop())
                assert answer.status_code < 400, address
                body = answer.content.replace(server.address.encode(), b"")
                seen[person.member, address] = DATA.sub(_in_order, TOKEN.sub(b"", body))
                if "html" in answer.headers["Content-Type"]:
                    links = {link.replace("&amp;", "&") for link in LINK.findall(answer.text)}
                    waiting |= {
                        one
                        for one in links
                        if not (SKIPPED.search(one) or (person.member, one) in seen)
                    }
    return seen


def files_of(install):
    media = install.home / "media"
    return {
        file.relative_to(media): file.read_bytes() for file in media.rglob("*") if file.is_file()
    }


def back_up_and_restore(folder, on_postgres_and_redis):
    backup = folder / "school.zip"
    with Install(folder / "old", on_postgres_and_redis=on_postgres_and_redis, **QUICK) as old:
        school, server = old.stock([SCORE], pupils=2), old.serve()
        ledger, people = Ledger(server, school), (school.teacher, school.pupils[0])
        video = ffmpeg(
            "-i", CLIPS / "slips.mp4", "-t", "9", "-c", "copy", folder / "take.mp4"
        ).read_bytes()
        take, _ = ledger.submit(video), ledger.submit(a_take(1), 1)
        ledger.counts()
        ledger.teacher.post(
            "/api/reviews/", json={"take": take, "mark": 80, "comment": "Très bien ♯"}
        )
        ledger.teacher.post("/api/comments/", data={"take": take}, files={"voice": video})
        pages, files = everything_seen(server, people), files_of(old)
        old.run("backup", backup)
        assert "has people in it" in old.run("restore", backup, check=False).stderr
    with Install(folder / "new", on_postgres_and_redis=not on_postgres_and_redis, **QUICK) as new:
        new.run("restore", backup)
        restored = Ledger(server := new.serve(), school)
        again = everything_seen(server, people)
        different = [page for page in pages | again if pages.get(page) != again.get(page)]
        assert not different, different
        assert files_of(new) == files and len(pages) > 30
        restored.accepted = ledger.accepted
        restored.submit(a_take(2))
        return restored.counts() | {"pages": len(pages), "files": len(files)}
