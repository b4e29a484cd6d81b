import io
import json
import zipfile
from datetime import timedelta

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from apps.accounts.models import User
from apps.analyses import analysing, assigning, jobs, tasks
from apps.analyses.models import Analysis
from apps.files import services as files
from apps.files.models import LooseFile
from apps.privacy.erasing import erase_pupil, expire_recordings
from apps.privacy.models import AuditEntry
from apps.progress.models import ClassDay
from apps.repertoire.models import Assignment
from apps.reviews.services import add_comment, review_take
from apps.schools.invitations import invite
from apps.takes import uploads
from apps.takes.models import Take
from tests.apps.sockets import first_answer
from tests.material import CLIPS, SCORE, ffmpeg

PLACE, DEVICE = "+48.8577+002.2950/", "Pixel of Mum"


@pytest.fixture(autouse=True)
def own_media(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    settings.MEDIA_ROOT.mkdir()


@pytest.fixture
def stored(settings):
    return lambda: {file for file in settings.MEDIA_ROOT.rglob("*") if file.is_file()}


@pytest.fixture
def tagged(tmp_path):
    tags = ("-metadata", f"location={PLACE}", "-metadata", f"model={DEVICE}")
    return ffmpeg("-i", CLIPS / "slips.mp4", "-t", "2", "-c", "copy", *tags, tmp_path / "take.mov")


def has_tags(paths):
    return any(tag.encode() in path.read_bytes() for path in paths for tag in (PLACE, DEVICE))


def everything_stored_as_text():
    return str([list(model._base_manager.values_list()) for model in apps.get_models()])


def test_no_tag_is_kept_of_a_take_or_of_what_is_no_recording(school, tagged, stored):
    assert has_tags([tagged])
    takes = school.send(tagged), school.send(f"Dear teacher, at {PLACE}".encode())
    assert [take.analysis.state for take in takes] == ["done", "failed"]
    assert not has_tags(stored()) and not LooseFile.objects.exists()


def test_recordings_from_earlier_releases_lose_their_tags_too(school, tagged, stored):
    name = default_storage.save("uploads/earlier", ContentFile(tagged.read_bytes()))
    Take.objects.update(recording=name)
    tasks.clean()
    assert not has_tags(stored()) and Take.objects.get().recording.size > 10_000


def test_erasing_leaves_no_file_and_no_word_of_the_pupil(school, tagged, stored, signed_in):
    pupil = school.members["pupil"]
    Take.objects.all().delete()
    User.objects.filter(id=school.pupil.id).update(first_name="Zebedee", username="zebedee")
    pupil = school.members["pupil"] = type(pupil).objects.get(id=pupil.id)
    other = school.send(SCORE, by="classmate")
    before = stored()
    take = school.send(tagged)
    add_comment(
        take=take,
        author=school.teacher,
        text="Zebedee!",
        voice=ContentFile(tagged.read_bytes(), "a"),
    )
    signed_in("teacher").post(take.address, {"mark": 50})
    own = assigning.assign(piece=school.piece, school_class=school.group, pupils=[pupil])
    invite(school=school.school, email="gran@example.org", role="guardian", children=[pupil])
    begun = uploads.begin(sender=school.guardian, size=3, assignment=own, pupil=pupil)
    uploads.add_to_file(begun, start=0, content=ContentFile(b"123"))

    admin = signed_in("admin")
    admin.post(f"/pupils/{pupil.id}/erase/", {"name": "Classmate"})
    assert "Zebedee" in everything_stored_as_text()
    admin.post(f"/pupils/{pupil.id}/erase/", {"name": " zebedee"})
    assert stored() == before and "zebedee" not in everything_stored_as_text().lower()
    assert (list(Take.objects.all()), ClassDay.objects.get().takes) == ([other], 1)
    assert list(Assignment.objects.all()) == [school.assignment]
    assert list(AuditEntry.objects.values_list("deed", flat=True)) == ["erased", "reviewed"]


@pytest.mark.parametrize("step", ["clean", "perceive", "dump_performance", "killed"])
def test_erasing_in_the_middle_of_an_analysis(school, tagged, stored, monkeypatch, step, caplog):
    before = stored()
    school.send(tagged, by="classmate", analysed=False)
    name = "dump_performance" if step == "killed" else step
    original = getattr(analysing, name)

    def erase_first(*given, **named):
        erase_pupil(pupil=school.members["classmate"], by=school.admin, name="Classmate")
        if step == "killed":
            raise KeyboardInterrupt
        return original(*given, **named)

    monkeypatch.setattr(analysing, name, erase_first)
    if step == "killed":
        with pytest.raises(KeyboardInterrupt):
            jobs.work()
        LooseFile.objects.update(delete_after=timezone.now())
        files.sweep()
    jobs.work()
    assert (stored(), Take.objects.count(), caplog.text) == (before, 1, "")


def test_recordings_expire_and_scores_stay(school, tagged, stored, signed_in):
    old, new = school.send(tagged), school.send(tagged)
    gone = [old.recording, old.analysis.playable, old.analysis.hands, school.take.recording]
    review_take(take=old, teacher=school.teacher, mark=70)
    Take.objects.exclude(id=new.id).update(created=timezone.now() - timedelta(days=31))
    before = stored()
    expire_recordings()
    assert stored() == before
    signed_in("admin").patch(
        f"/api/schools/{school.school.id}/", {"keep_videos_days": 30}, "application/json"
    )
    expire_recordings()
    assert {str(file) for file in before - stored()} == {file.path for file in gone}
    assigning.change(school.assignment, hands="right")
    jobs.work()
    assert (
        Analysis.objects.get(take=school.take).overall
        and Take.objects.get(id=old.id).summary.score == 70
    )
    assert "deleted on" in signed_in("pupil").get(old.address).text


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
@pytest.mark.parametrize(("who", "gets_video"), [("guardian", True), ("admin", False)])
def test_an_export_has_everything_but_an_admins_has_no_video(
    school, tagged, signed_in, who, gets_video
):
    take = school.send(tagged)
    school.send(SCORE, by="classmate")
    review_take(take=take, teacher=school.teacher, comment="Très bien")
    answer = signed_in(who).get(f"/pupils/{school.members['pupil'].id}/everything.zip")
    archive = zipfile.ZipFile(io.BytesIO(b"".join(answer)))
    tries = [
        json.loads(archive.read(name)) for name in archive.namelist() if name.endswith("try.json")
    ]
    assert [bool(one["review"]) for one in tries] == [True, False]
    assert (tries[0]["review"]["comment"], tries[1]["result"]["playing_errors"]) == ("Très bien", 1)
    assert json.loads(archive.read("pupil.json"))["guardians"] == ["Guardian"]
    assert (f"tries/{take.id}/recording.mp4" in archive.namelist()) == gets_video
    assert AuditEntry.objects.get().deed == "exported"


def test_the_trail_has_who_watched_or_changed_what_and_no_refused_change(school, tagged, signed_in):
    take, pupil = school.send(tagged), school.members["pupil"]
    teacher = signed_in("teacher")
    cookie = f"sessionid={teacher.cookies['sessionid'].value}"
    for _ in range(2):
        first_answer("http", f"/media/{take.analysis.id}/playable", {"cookie": cookie})
    teacher.post(take.address, {"mark": 101})
    teacher.post(
        f"/assignments/{school.assignment.id}/edit/",
        {"hands": "both", "view": "any", "first_bar": 900},
    )
    teacher.post("/api/reviews/", {"take": take.id, "mark": 60})
    signed_in("classmate").post(f"/pupils/{pupil.id}/consent/")
    signed_in("guardian").post(f"/pupils/{pupil.id}/consent/")
    signed_in("admin").patch(
        f"/api/classes/{school.group.id}/", {"name": "Renamed"}, "application/json"
    )
    entries = AuditEntry.objects.order_by("id")
    assert [(str(one.actor), one.deed, one.pupil, one.about) for one in entries] == [
        ("Teacher", "watched", school.pupil, f"try {take.id} of <b>Ode</b>"),
        ("Teacher", "reviewed", school.pupil, f"try {take.id} of <b>Ode</b>"),
        ("Guardian", "consented", school.pupil, ""),
        ("Admin", "changed", None, "Class"),
    ]
    page = signed_in("guardian").get(f"/pupils/{pupil.id}/privacy/").text
    assert "&lt;b&gt;Ode" in page and len(page.split('class="row"')) == 4
