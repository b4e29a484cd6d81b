from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.utils import timezone

from apps.analyses import assigning, jobs, pieces
from apps.analyses.stored import reference_of
from apps.progress import classes, pupils, schools
from apps.progress.models import ClassDay, Summary
from apps.progress.periods import period_of
from apps.repertoire.models import Assignment, Piece
from apps.reviews import services as reviews
from apps.reviews.results import standing_result
from apps.schools.access import managed_classes
from apps.schools.models import Enrolment
from apps.takes.access import queue_of
from apps.takes.models import Take
from apps.takes.services import hand_in
from tests.apps.conftest import SLIPPED
from tests.material import CLIPS, SCORE, ffmpeg


def fresh(take):
    return Take.objects.get(id=take.id)


def first_finding(take):
    finding = take.analysis.result["findings"][0]
    return {name: finding[name] for name in ("kind", "time", "end", "pitch", "expected", "hand")}


def test_the_score_follows_a_dismissal_through_a_new_analysis(school):
    take, draft = school.take, school.take.analysis.overall
    reviews.rule(take=take, author=school.teacher, verdict="dismissed", **first_finding(take))
    pieces.mark_places(school.piece, bar_lines=[0, 1], sections=[])
    jobs.work()
    result = standing_result(fresh(take))
    assert (
        draft
        < result["overall"]
        == fresh(take).summary.score
        == ClassDay.objects.get().score_sum
        == 100
    )
    assert (result["playing_errors"], result["practise"], len(result["dismissed"])) == (0, [], 1)
    reviews.rule(take=fresh(take), author=school.teacher, verdict="", **first_finding(take))
    assert fresh(take).summary.score == draft


def test_a_dispute_goes_back_to_the_teacher_and_changes_no_score(school):
    reviews.review_take(take=school.take, teacher=school.teacher, outcome="accepted")
    assert not queue_of(school.teacher)
    reviews.rule(
        take=fresh(school.take),
        author=school.pupil,
        verdict="disputed",
        **first_finding(school.take),
    )
    assert list(queue_of(school.teacher)) == [school.take]
    assert fresh(school.take).summary.score == school.take.analysis.overall


def test_a_pupil_chooses_what_to_hand_in(school):
    better = school.send(SCORE, hand_in=False)
    assert list(queue_of(school.teacher)) == [school.take]
    hand_in(better)
    assert list(queue_of(school.teacher)) == [better]
    grade = classes.gradebook(school.group, period_of(school.school))[1][1][1][0]
    assert (grade.take, grade.score, grade.tries, grade.standing) == (better.id, 100, 2, "waiting")


def test_a_broken_upload_does_not_push_out_what_was_handed_in(school):
    school.send(b"not a video")
    assert list(queue_of(school.teacher)) == [school.take]


@pytest.mark.parametrize(
    ("rules", "overall"),
    [
        ({"first_bar": 3, "last_bar": 8}, 100),
        ({"start": 4.0}, 100),
        ({"hands": "left"}, None),
        ({"weights": {"notes": 0}}, 100),
    ],
)
def test_changed_rules_judge_takes_again(school, rules, overall):
    assigning.change(school.assignment, **rules)
    jobs.work()
    result = fresh(school.take).analysis.result
    assert result["overall"] == overall if overall else result["coverage"] == 1
    assert not any(finding["expected"] for finding in result["findings"]) or "weights" in rules


@pytest.mark.parametrize(
    "rules",
    [
        {"first_bar": 7, "last_bar": 99},
        {"first_bar": 2},
        {"start": 99.0},
        {"weights": {"notes": "a"}},
        {"tempo": 1},
    ],
)
def test_rules_that_cannot_be_met_are_refused(school, rules):
    with pytest.raises(ValidationError):
        assigning.assign(piece=school.piece, school_class=school.group, **rules)
    assert Assignment.objects.count() == 1


def test_work_for_one_pupil_is_hidden_from_the_rest(school, signed_in):
    work = assigning.assign(
        title="Sing it", school_class=school.group, pupils=[school.members["pupil"]]
    )
    address = f"/api/assignments/{work.id}/"
    assert signed_in("classmate").get(address).status_code == 404
    assert "pupils" not in signed_in("pupil").get(address).json()
    take = school.send(SCORE, work=work)
    assert (take.analysis.state, take.analysis.result) == ("done", None)
    assert "For your teacher" in signed_in("pupil").get(take.address).text


def test_a_copy_is_due_on_the_same_weekday(school):
    today = school.school.today()
    assigning.change(school.assignment, due=today - timedelta(days=10), tempo=90)
    copy = assigning.copy(school.assignment)
    assert (copy.due, copy.tempo) == (today + timedelta(days=4), 90)


def test_corrected_notes_judge_takes_again(school):
    pieces.correct_notes(school.piece, added=[(1.0, 69)], removed=[(1.0, 65)])
    jobs.work()
    assert fresh(school.take).summary.score == 100


def test_trimming_cuts_the_recording_and_can_be_undone(school, tmp_path):
    sound = ffmpeg("-i", CLIPS / "teacher.mp4", "-vn", tmp_path / "teacher.m4a").read_bytes()
    id = pieces.add_piece(school=school.school, title="Long", recording=ContentFile(sound, "a")).id
    lengths = []
    for part in ({"start": 4.8, "end": 12}, {}):
        jobs.work()
        pieces.trim(piece=Piece.objects.get(id=id), **part)
        jobs.work()
        reference = reference_of(Piece.objects.get(id=id))
        lengths.append(
            (round(reference.duration), round(reference.sound.heard[0].onset, 1) if part else None)
        )
    assert (lengths[0][0], lengths[1][0]) == (7, 18) and lengths[0][1] <= 0.2


def test_trouble_spots_and_fixed_faults(school):
    school.send(SLIPPED, by="classmate")
    assert classes.trouble_spots(school.assignment) == (2, [("1", 2)])
    fixed = []
    for _ in range(2):
        school.send(SCORE)
        fixed.append(pupils.history(school.members["pupil"], period_of(school.school)).fixed)
    assert fixed == [[], [("<b>Ode</b>", "wrong_note")]]
    assert classes.trouble_spots(school.assignment) == (2, [])


def test_who_has_stopped_and_who_is_slipping(school):
    assert classes.stopped_practising(managed_classes(school.teacher)) == []
    long_ago, today = timezone.now() - timedelta(days=20), school.school.today()
    Assignment.objects.update(created=long_ago)
    Enrolment.objects.update(began=long_ago)
    assert classes.stopped_practising(managed_classes(school.teacher)) == [
        (school.members["classmate"], None)
    ]
    takes = [school.send(SCORE) for _ in range(3)]
    for take, days, score in zip(takes, (20, 19, 1), (90, 90, 50), strict=True):
        Summary.objects.filter(take=take).update(day=today - timedelta(days=days), score=score)
    assert [(slip.pupil, slip.before) for slip in schools.slipping(school.school)] == [
        (school.members["pupil"], 90)
    ]


def test_terms_may_not_overlap(school, signed_in):
    term = {
        "school": school.school.id,
        "name": "T",
        "starts": date(2020, 1, 1),
        "ends": date(2020, 3, 1),
    }
    assert [signed_in("admin").post("/api/terms/", term).status_code for _ in range(2)] == [
        201,
        400,
    ]


def test_titles_and_comments_stay_text(school, signed_in):
    signed_in("teacher").post(school.take.address, {"mark": 0, "comment": "<b>Again</b>"})
    page = signed_in("pupil").get(school.take.address).text
    assert "&lt;b&gt;Ode" in page and "&lt;b&gt;Again" in page and 'id="mark">0<' in page
