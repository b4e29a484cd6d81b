"""The loop: gather, label, train, deploy."""

import json
import subprocess
import sys

import pytest
from django.core.management import call_command

from apps.analyses.services import set_baseline
from apps.labels.coco import export_labels
from apps.labels.services import switch_weights
from apps.reviews import services as reviews
from apps.schools.services import give_consent
from tests.material import CLIPS, ffmpeg


@pytest.mark.slow
def test_from_labels_to_weights_and_back(school, tmp_path):
    clip = ffmpeg("-i", CLIPS / "flat-fingers.mp4", "-t", "9", tmp_path / "short.mp4")
    takes = [school.send(clip), school.send(clip)]
    for take, verdict in zip(takes, ("confirmed", "dismissed"), strict=True):
        found = next(
            found for found in take.analysis.result["findings"] if found["kind"] == "flat_fingers"
        )
        reviews.rule(
            take=take,
            author=school.teacher,
            verdict=verdict,
            **{name: found[name] for name in ("kind", "time", "end", "hand")},
        )
        reviews.correct_joints(take=take, author=school.teacher, row=0, moved={8: [300, 150]})
    assert export_labels(school.school, tmp_path / "without-consent") == 0

    give_consent(pupil=school.members["pupil"], by=school.guardian, may_record=True, may_train=True)
    call_command("labels", "export", labels := tmp_path / "labels", "--school=School")
    hands = json.loads((labels / "annotations.json").read_text())["annotations"]
    assert [hand["posture"] for hand in hands if hand["posture"]] == ["flat_fingers"] * 3 + [
        "correct"
    ] * 3
    assert [hand["keypoints"][24:27] for hand in hands if hand["moved_joints"] == [8]] == [
        [300, 150, 2]
    ] * 2

    tuning = [sys.executable, "-m", "ml.training.fine_tuning", labels, "--steps", "2"]
    assert subprocess.check_output(tuning, text=True).count(" old ") == 3
    call_command("labels", "add-weights", labels / "weights", "--school=School")
    shipped = takes[0].analysis.result["models"]
    for weights in (school.school.tuned_weights.get(), None):
        switch_weights(school=school.school, weights=weights)
        used = school.send(clip).analysis.result["models"]
        assert {name for name in used if used[name] != shipped[name]} == (
            {"detector", "keypoints"} if weights else set()
        )


def test_a_pupils_own_position_becomes_their_baseline(school):
    first = school.send(CLIPS / "flat-fingers.mp4")
    assert first.analysis.result["hand_shape_errors"]
    set_baseline(first, is_baseline=True)
    assert school.send(CLIPS / "flat-fingers.mp4").analysis.result["hand_shape_errors"] == 0
