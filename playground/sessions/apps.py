from django.apps import AppConfig


class SessionsConfig(AppConfig):
    name = "playground.sessions"
    # Django's login sessions already have the label "sessions".
    label = "saved_sessions"
