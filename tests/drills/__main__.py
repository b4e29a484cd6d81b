"""`make drills`: breaks running installations, and counts what became of the accepted takes."""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.drills import backups, chaos, mishaps

DRILLS = {
    "chaos": chaos.kill_at_random,
    "slow": mishaps.outlast_the_timeout,
    "crash": mishaps.crash_the_worker,
    "disk": mishaps.fill_the_disk,
    "fair": mishaps.flood_the_queue,
    "backup": backups.back_up_and_restore,
}
WAYS = {"no settings": False, "Postgres and Redis": True}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("drills", nargs="*", metavar="DRILL", help=f"of: {', '.join(DRILLS)}")
total = Counter(dict.fromkeys(("accepted", "analysed", "lost", "duplicated"), 0))
for name in parser.parse_args().drills or DRILLS:
    for way, on_postgres_and_redis in WAYS.items():
        with tempfile.TemporaryDirectory() as folder:
            counts = DRILLS[name](Path(folder), on_postgres_and_redis)
        print(json.dumps({"drill": name, "on": way} | counts), flush=True)
        total.update({figure: counts[figure] for figure in total})
print(json.dumps(total))
sys.exit(bool(total["lost"] or total["duplicated"] or total["accepted"] != total["analysed"]))
