"""The one drill that is quick enough for every run."""

from tests.drills.backups import back_up_and_restore


def test_a_school_moves_from_sqlite_to_postgres(tmp_path):
    counts = back_up_and_restore(tmp_path, on_postgres_and_redis=False)
    assert (counts["accepted"], counts["analysed"], counts["duplicated"]) == (3, 3, 0)
