from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import JavaScriptCatalog

from apps.progress import exports as tables
from apps.schools.access import managed_classes, schools_run_by, visible_pupils
from apps.web.forms.accounts import ClassSignInForm
from apps.web.views import (
    accounts,
    assignments,
    classes,
    fingers,
    home,
    people,
    pieces,
    pupils,
    school,
    takes,
)
from apps.web.views.exports import export

PASSWORD_PAGE = "accounts/password.html"

urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", accounts.health, name="health"),
    path("words.js", login_not_required(JavaScriptCatalog.as_view()), name="words"),
    path("set-up/", accounts.set_up, name="set-up"),
    path("sign-in/", accounts.SignIn.as_view(), name="sign-in"),
    path(
        "class/",
        auth.LoginView.as_view(
            template_name="accounts/class_sign_in.html", form_class=ClassSignInForm
        ),
        name="class-sign-in",
    ),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name=PASSWORD_PAGE, success_url="/"),
        name="password",
    ),
    path("reset/", accounts.ResetPassword.as_view(success_url="/reset/?sent"), name="reset"),
    path(
        "reset/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(template_name=PASSWORD_PAGE, success_url="/sign-in/"),
        name="reset-link",
    ),
    path("invitations/<slug:secret>/", accounts.invitation, name="invitation"),
    path("account/", accounts.account, name="account"),
    path("account/tokens/<slug:key>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("news/", accounts.notifications, name="notifications"),
    path("pieces/", pieces.library, name="library"),
    path("pieces/<int:id>/", pieces.piece, name="piece"),
    path("pieces/<int:id>/sheet/", pieces.attach_sheet, name="attach-sheet"),
    path("pieces/<int:id>/trim/", pieces.trim, name="trim"),
    path("pieces/<int:id>/remove/", pieces.remove, name="remove-piece"),
    path("assignments/<int:id>/", assignments.assignment, name="assignment"),
    path("assignments/<int:id>/edit/", assignments.edit, name="edit-assignment"),
    path("assignments/<int:id>/withdraw/", assignments.withdraw, name="withdraw-assignment"),
    path("queue/", home.queue, name="queue"),
    path("takes/<int:id>/", takes.take, name="take"),
    path("takes/<int:id>/hand-in/", takes.hand_in, name="hand-in"),
    path("takes/<int:id>/comments/", takes.comment, name="comment"),
    path("takes/<int:id>/rulings/", takes.rule, name="rule"),
    path("takes/<int:id>/baseline/", takes.baseline, name="baseline"),
    path("takes/<int:id>/still.jpg", takes.still, name="still"),
    path("takes/<int:id>/joints/", takes.joints, name="joints"),
    path("classes/<int:id>/", classes.school_class, name="class"),
    path("classes/<int:id>/assign/", assignments.new, name="assign"),
    path("classes/<int:id>/copy/", assignments.copy, name="copy-assignments"),
    path("classes/<int:id>/register/", classes.register, name="register"),
    path("classes/<int:id>/pupils/", classes.add_pupils, name="add-pupils"),
    path("classes/<int:id>/cards/", classes.cards, name="cards"),
    path("classes/<int:id>/change/", classes.change, name="change-class"),
    path(
        "classes/<int:id>/<slug:table>.csv",
        export,
        {"visible": managed_classes, "tables": tables.OF_A_CLASS},
        "class-export",
    ),
    path("pupils/<int:id>/", pupils.pupil, name="pupil"),
    path("pupils/<int:id>/report/", pupils.pupil, {"template": "pupils/report.html"}, "report"),
    path("pupils/<int:id>/consent/", pupils.consent, name="consent"),
    path(
        "pupils/<int:id>/<slug:table>.csv",
        export,
        {"visible": visible_pupils, "tables": tables.OF_A_PUPIL},
        "pupil-export",
    ),
    path("schools/<int:id>/", school.dashboard, name="dashboard"),
    path("schools/<int:id>/slipping/", school.slipping, name="slipping"),
    path("schools/<int:id>/settings/", school.settings, name="school-settings"),
    path("schools/<int:id>/models/", school.models, name="models"),
    path("schools/<int:id>/models/switch/", school.switch, name="switch-weights"),
    path("schools/<int:id>/people/", people.people, name="people"),
    path("schools/<int:id>/invitations/", people.invitations, name="invitations"),
    path("schools/<int:id>/roster/", people.roster, name="roster"),
    path("schools/<int:id>/roster/import/", people.import_roster, name="import-roster"),
    path(
        "schools/<int:id>/<slug:table>.csv",
        export,
        {"visible": schools_run_by, "tables": tables.OF_A_SCHOOL},
        "school-export",
    ),
    path("pupils/<int:id>/hands/", fingers.hands, name="hands"),
    path("pupils/<int:id>/spans/", fingers.type_spans, name="type-spans"),
    path("pupils/<int:id>/tests/<slug:test>/", fingers.take_test, name="finger-test"),
    path("classes/<int:id>/hands/", fingers.of_a_class, name="class-hands"),
    path("schools/<int:id>/norms/", fingers.norms, name="norms"),
    path("schools/<int:id>/norms/choose/", fingers.choose_norms, name="choose-norms"),
    path("terms/<int:id>/", school.term, name="term"),
    path("invited/<int:id>/withdraw/", people.withdraw_invitation, name="withdraw-invitation"),
    path("people/<int:id>/", people.member, name="member"),
    path("people/<int:id>/leave/", people.leave_or_return, name="leave"),
    path(
        "people/<int:id>/guardians/<int:guardian>/remove/",
        people.remove_guardian,
        name="remove-guardian",
    ),
]
