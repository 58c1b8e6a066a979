import django.db.models.deletion
from django.db import migrations, models

import playground.taps.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("saved_sessions", "0004_editor_state"),
    ]

    operations = [
        migrations.CreateModel(
            name="Tap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=playground.taps.models.new_token, max_length=32, unique=True)),
                ("provider", models.CharField(max_length=40)),
                ("upstream", models.CharField(max_length=500)),
                ("scenario", models.CharField(default="", max_length=40)),
                ("is_paused", models.BooleanField(default=False)),
                ("is_closed", models.BooleanField(default=False)),
                ("other_count", models.PositiveIntegerField(default=0)),
                ("last_other", models.TextField(default="")),
                ("missed_count", models.PositiveIntegerField(default=0)),
                ("last_miss", models.TextField(default="")),
                (
                    "session",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="taps", to="saved_sessions.session"
                    ),
                ),
            ],
        ),
    ]
