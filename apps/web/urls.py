from django.contrib.auth import views as auth
from django.urls import path

from apps.web import views

urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.health),
    path("sign-in/", auth.LoginView.as_view(template_name="sign_in.html"), name="sign-in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign-out"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="password.html", success_url="/"),
        name="password",
    ),
    path("pieces/", views.library, name="library"),
    path("pieces/<int:id>/", views.piece, name="piece"),
    path("pieces/<int:id>/remove/", views.remove_piece, name="remove-piece"),
    path("assignments/<int:id>/", views.assignment, name="assignment"),
    path("takes/<int:id>/", views.take, name="take"),
]
