"""Times every page and API list in a school of 2,000 pupils and 200,000 takes, on Postgres.

Beside it stands a small school, to show whether the number of queries grows with the rows.
"""

import gc
import os
import sys
import tempfile
import time

import django
import numpy as np

from tests.servers import postgres

REQUESTS, MOST_MILLISECONDS = 20, 100


def addresses(take):
    from apps.api.urls import router

    group, school, member = take.school_class_id, take.school_class.school, take.member().get().id
    work, piece = take.assignment_id, take.assignment.piece_id
    lists = [f"/api/{prefix}/" for prefix, _, _ in router.registry]
    family = [
        "/",
        "/news/",
        "/account/",
        f"/assignments/{work}/",
        take.address,
        f"/pupils/{member}/",
        f"/pupils/{member}/report/",
        f"/pupils/{member}/hands/",
        f"/pupils/{member}/tests/R2/",
        f"/api/members/{member}/history/",
        f"/assignments/{work}/live/{member}/",
        f"/pupils/{member}/history.csv",
    ]
    of_the_class = [
        f"/classes/{group}/",
        f"/classes/{group}/register/",
        f"/classes/{group}/hands/",
        f"/api/classes/{group}/gradebook/",
    ]
    teaching = [
        "/queue/",
        f"/classes/{group}/live/",
        f"/classes/{group}/gradebook.csv",
        "/pieces/",
        f"/pieces/{piece}/",
        f"/classes/{group}/assign/",
        f"/classes/{group}/assign/?piece={piece}",
        f"/assignments/{work}/edit/",
        f"{take.address}joints/?time=3",
    ]
    parts = (
        "",
        "slipping/",
        "people/",
        "invitations/",
        "roster/",
        "settings/",
        "models/",
        "norms/",
        "audit/",
    )
    running = [
        *(f"/schools/{school.id}/{part}" for part in parts),
        f"/people/{member}/",
        f"/pupils/{member}/privacy/",
        "/jobs/",
        f"/terms/{school.terms.first().id}/",
        f"/pupils/{member}/",
        *(f"/api/schools/{school.id}/{part}/" for part in ("dashboard", "slipping")),
    ]
    return {
        "pupil": family + lists,
        "guardian": family + lists,
        "teacher": family + of_the_class + teaching + lists,
        "admin": ["/", *of_the_class, *running, *lists],
    }


def measured(take, people, *, requests):
    """For each address: who asked, the 95th percentile in milliseconds, and its queries."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    for role, some in addresses(take).items():
        client = Client(headers={"host": "localhost"})
        client.force_login(people[role], "django.contrib.auth.backends.ModelBackend")
        for address in some:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200, address
            count, times = len(queries), []
            for _ in range(requests):
                start = time.perf_counter()
                client.get(address)
                times.append(1000 * (time.perf_counter() - start))
            yield role, address, float(np.percentile(times, 95)), count


def main():
    with tempfile.TemporaryDirectory() as home, postgres() as database:
        os.environ |= {
            "TOCCATA_HOME": home,
            "TOCCATA_REQUESTS_A_MINUTE": "100000",
            "DATABASE_URL": database.address,
            "DJANGO_SETTINGS_MODULE": "toccata.settings",
        }
        os.environ.pop("REDIS_URL", None)
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        import toccata.celery  # noqa: F401
        from tests.benchmarks.big_school import seed

        time.sleep(1)
        call_command("migrate", verbosity=0)
        small = seed("Small", classes=2, pupils_a_class=6, weeks=4, takes_a_pupil=8)
        large = seed("Large", classes=100, pupils_a_class=20, weeks=39, takes_a_pupil=100)
        # A server has none of what seeding left for the collector to walk.
        gc.collect()
        gc.freeze()
        rows = list(
            zip(measured(*large, requests=REQUESTS), measured(*small, requests=1), strict=True)
        )
        connection.close()
        connection.close_pool()
    print(f"{'':52}{'p95 ms':>8}{'queries':>9}{'when small':>12}")
    for (role, address, milliseconds, queries), (*_, few) in sorted(
        rows, key=lambda row: row[0][2]
    ):
        print(f"{role:9}{address:43}{milliseconds:8.0f}{queries:9}{few:12}")
    return any(big[2] >= MOST_MILLISECONDS or big[3] > little[3] for big, little in rows)


if __name__ == "__main__":
    sys.exit(main())
