from django.db import models

from apps.accounts.models import User


class Notification(models.Model):
    # Nobody, for an invitation.
    person = models.ForeignKey(User, models.CASCADE, null=True, related_name="notifications")
    text = models.TextField()
    address = models.CharField(max_length=200)
    is_read = models.BooleanField(default=False)
    # Emptied once the e-mail has gone.
    mail_to = models.EmailField(blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index("id", name="to_mail", condition=~models.Q(mail_to=""))]

    def __str__(self) -> str:
        return self.text
