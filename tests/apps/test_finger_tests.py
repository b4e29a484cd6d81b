import io

import mido
import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from apps.analyses import assigning, jobs, pieces
from apps.finger_tests import figures, services
from apps.finger_tests.models import Measurement
from apps.schools.children import add_pupils
from apps.takes.access import queue_of
from ml.judging.dexterity import FINGERS
from tests.material import SCORE


def midi_strokes(milliseconds):
    track = mido.MidiTrack()
    for _ in range(10):
        track += [
            mido.Message("note_on", note=60, time=milliseconds // 9 - 40),
            mido.Message("note_off", note=60, time=40),
        ]
    mido.MidiFile(ticks_per_beat=500, tracks=[track]).save(file=(file := io.BytesIO()))
    return ContentFile(file.getvalue(), "try")


def try_finger(school, finger, milliseconds):
    take = services.submit_try(
        pupil=school.members["pupil"],
        sender=school.pupil,
        test=finger,
        recording=midi_strokes(milliseconds),
    )
    jobs.work()
    return take


def test_a_test_that_was_set_is_handed_in_when_every_finger_is_done(school, signed_in):
    work = assigning.assign(school_class=school.group, kind="dexterity")
    takes = [try_finger(school, finger, 1350) for finger in (*FINGERS, "L1")]
    assert list(queue_of(school.teacher).filter(assignment=work)) == [takes[9]]
    assert "See both hands" in signed_in("teacher").get(takes[9].address).text


def test_a_pupils_own_tries_show_their_change_and_stay_out_of_the_gradebook(school, signed_in):
    for milliseconds in (1800, 1350):
        try_finger(school, "R2", milliseconds)
    finger = figures.fingers_of(school.members["pupil"])[6]
    assert (finger.name, finger.change, finger.tries[-1][2]) == ("R2", -450, 74.43)
    assert (
        "Dexterity"
        not in signed_in("teacher").get(f"/classes/{school.group.id}/gradebook.csv").text
    )
    assert (
        '"R2",1350,74.4' in signed_in("teacher").get(f"/classes/{school.group.id}/fingers.csv").text
    )


def test_a_school_refits_the_norms_with_enough_pupils(school):
    with pytest.raises(ValidationError, match="Too few"):
        services.choose_norms(school=school.school, own=True)
    rng = np.random.default_rng(0)
    Measurement.objects.bulk_create(
        Measurement(pupil=pupil, test=finger, value=rng.normal(1900, 250), is_latest=True)
        for pupil in add_pupils(school_class=school.group, names=["Sample"] * 30)
        for finger in FINGERS
    )
    fit = figures.fitted_norms(school.school)
    assert (fit.mean, fit.deviation) == pytest.approx((1900, 250), abs=30) and fit.p_value > 0.05
    scores = []
    for own in (True, False):
        services.choose_norms(school=school.school, own=own)
        scores.append(round(figures.norms_of(school.school).score(2100)))
    assert scores == [59, 0]


def test_the_teacher_sees_who_cannot_reach_which_bars(school, signed_in):
    octave = b"<note><chord/><pitch><step>C</step><octave>2</octave></pitch>"
    octave += b"<duration>40320</duration><voice>2</voice><staff>2</staff></note>"
    content = SCORE.read_bytes()
    place = content.index(b"</note>", content.index(b"<staff>2</staff>")) + len(b"</note>")
    piece = pieces.add_piece(
        school=school.school,
        title="Octave",
        score=ContentFile(content[:place] + octave + content[place:], "score"),
    )
    jobs.work()
    for name, span in (("pupil", 11), ("classmate", 12)):
        services.type_spans(
            pupil=school.members[name], teacher=school.teacher, spans={"L1-5": span}
        )
    query = {"school_class": school.group.id, "piece": piece.id}
    assert signed_in("teacher").get("/api/measurements/fit/", query).json()["pupils"] == [
        {"member": school.members["pupil"].id, "places": ["bar 1"]}
    ]
    assert (
        "Out of reach"
        in signed_in("teacher").get(f"/classes/{school.group.id}/assign/", query).text
    )
