from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.stored import performance_of
from apps.files import services as files
from apps.notifications.services import notify
from apps.reviews.models import Comment, JointCorrection, Outcome, Review, Ruling, Verdict
from apps.reviews.results import place_of
from apps.schools.access import taught_ids
from apps.schools.services import families_of, saved, teachers_of
from apps.takes.models import Take
from apps.takes.services import put_in_queue, take_out_of_queue
from ml.judging.wording import POSTURE_KINDS
from ml.media.encoding import write_voice
from ml.seeing.skeleton import JOINTS
from ml.types import SIDES, UnusableFileError

LONGEST_VOICE_SECONDS = 180


@transaction.atomic
def review_take(*, take: Take, teacher: User, **fields: Any) -> Review:
    """What isn't given stays as it was."""
    Take.objects.select_for_update().get(id=take.id)
    review = saved(
        Review.objects.filter(take=take).first() or Review(take=take), teacher=teacher, **fields
    )
    take_out_of_queue(take, is_handed_in=True)
    text = {
        Outcome.ACCEPTED.value: _("%(teacher)s accepted %(take)s."),
        Outcome.AGAIN.value: _("%(teacher)s asks for another try of %(take)s."),
    }.get(review.outcome, _("%(teacher)s reviewed %(take)s."))
    notify(families_of(take.member()), text % {"teacher": teacher, "take": take}, take.address)
    return review


def add_comment(
    *,
    take: Take,
    author: User,
    text: str = "",
    voice: File | None = None,
    time: float | None = None,
    reply_to: Comment | None = None,
) -> Comment:
    is_teacher = take.school_class_id in taught_ids(author)
    if not (text or voice):
        raise ValidationError(_("Write something, or record it."))
    if reply_to and reply_to.take_id != take.id:
        raise ValidationError(_("That comment is on another take."))
    if voice and not is_teacher:
        raise ValidationError(_("Only a teacher can comment by voice."))
    comment = Comment(
        take=take,
        author=author,
        text=text,
        time=time,
        reply_to=reply_to and (reply_to.reply_to or reply_to),
    )
    if voice:
        _store_voice(comment, voice)
    with transaction.atomic():
        saved(comment)
    readers = families_of(take.member()) if is_teacher else teachers_of(take.school_class)
    notify(
        readers,
        _("%(author)s commented on %(take)s.") % {"author": author, "take": take},
        take.address,
    )
    return comment


def _store_voice(comment: Comment, voice: File) -> None:
    with files.on_disk(voice) as upload, files.scratch() as folder:
        try:
            write_voice(upload, folder / "voice", most_seconds=LONGEST_VOICE_SECONDS)
        except UnusableFileError as error:
            raise ValidationError(str(error)) from error
        comment.voice = files.save_path("voices", folder / "voice", ".m4a")


@transaction.atomic
def rule(*, take: Take, author: User, verdict: str, **finding: Any) -> Ruling:
    """It replaces any earlier ruling on that finding. An empty verdict only takes that one back."""
    ruling = Ruling(take=take, author=author, verdict=verdict, **finding)
    is_teacher = take.school_class_id in taught_ids(author)
    if is_teacher == (verdict == Verdict.DISPUTED):
        raise ValidationError(_("A pupil can dispute a finding, and a teacher rules on it."))
    Take.objects.select_for_update().get(id=take.id)
    findings = (take.analysis.result or {}).get("findings", [])
    earlier = _earlier_rulings(ruling, findings)
    if verdict == Verdict.ADDED:
        if (
            ruling.kind not in POSTURE_KINDS
            or ruling.hand not in SIDES
            or not ruling.time <= ruling.end
            or not take.analysis.result
        ):
            raise ValidationError(
                _("Add a fault of posture, with its hand and its time, to a judged take.")
            )
    elif place_of(ruling, findings) is None and not (earlier and not verdict):
        raise ValidationError(_("This take has no such finding now. Please load it again."))
    if not is_teacher and earlier:
        raise ValidationError(_("Your teacher knows about that one already."))
    take.rulings.filter(id__in=earlier).delete()
    if verdict:
        saved(ruling)
    if not is_teacher:
        put_in_queue(take)
        notify(teachers_of(take.school_class), _("%s: “I played that right”.") % take, take.address)
    take.announce()
    return ruling


def _earlier_rulings(ruling: Ruling, findings: list[dict[str, Any]]) -> list[int]:
    place = place_of(ruling, findings)
    return [
        other.id
        for other in ruling.take.rulings.filter(kind=ruling.kind, hand=ruling.hand)
        if (other.verdict == Verdict.ADDED and other.time == ruling.time)
        or (place is not None and place_of(other, findings) == place)
    ]


def correct_joints(*, take: Take, author: User, row: int, moved: dict[int, list[float]]) -> None:
    """With nothing moved, the correction is taken back."""
    sight = performance_of(take.analysis).sight if take.analysis.performance else None
    if not sight or row >= len(sight.frame) or set(moved) - set(range(JOINTS)):
        raise ValidationError(_("This take has no such hand or joint."))
    if not all(0 <= x <= sight.width and 0 <= y <= sight.height for x, y in moved.values()):
        raise ValidationError(_("A joint has to be put inside the picture."))
    if moved:
        JointCorrection.objects.update_or_create(
            take=take, row=row, defaults={"author": author, "moved": moved}
        )
    else:
        take.joint_corrections.filter(row=row).delete()
