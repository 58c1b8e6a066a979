"""Django's own account forms, with shorter words."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User

_PASSWORD_HELP = "At least 8 characters, and not a common password."


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "The username or password is wrong, or the account is deactivated.",
    }


class _PlainWords(forms.BaseForm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            field.help_text = _PASSWORD_HELP if name.endswith("password1") else ""
            if name.endswith("password2"):
                field.label = "Type it again"


class FirstAdminForm(_PlainWords, auth_forms.UserCreationForm):  # type: ignore[type-arg]
    pass


class NewUserForm(FirstAdminForm):
    is_superuser = forms.BooleanField(label="Admin: manages users and team connections", required=False)

    class Meta:
        model = User
        fields = ["username", "is_superuser"]
        field_classes = {"username": auth_forms.UsernameField}

    field_order = ["username", "password1", "password2", "is_superuser"]


class ChangePasswordForm(_PlainWords, auth_forms.PasswordChangeForm):
    pass


class ResetPasswordForm(_PlainWords, auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    pass
