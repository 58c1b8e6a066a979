import django.db.models.deletion
from django.db import migrations, models

import playground.base.fields
import translators.turns.outlines


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0004_drop_inline_columns"),
        ("saved_sessions", "0004_editor_state"),
    ]

    operations = [
        migrations.CreateModel(
            name="Summary",
            fields=[
                (
                    "exchange",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="summary",
                        serialize=False,
                        to="runs.exchange",
                    ),
                ),
                ("turn", models.PositiveIntegerField(default=1)),
                ("is_again", models.BooleanField(default=False)),
                ("is_followed", models.BooleanField(default=False)),
                ("has_tools", models.BooleanField(default=False)),
                ("has_problem", models.BooleanField(default=False)),
                ("input_tokens", models.PositiveBigIntegerField(null=True)),
                ("output_tokens", models.PositiveBigIntegerField(null=True)),
                ("model", models.TextField(default="")),
                ("tools", models.TextField(default="")),
                ("codes", models.TextField(default="")),
                ("problem", playground.base.fields.ValueField(null=True)),
                ("newest", playground.base.fields.ValueField(null=True)),
                ("outline", playground.base.fields.ValueField(default=translators.turns.outlines.Outline)),
                ("answer", playground.base.fields.ValueField(null=True)),
                ("changes", playground.base.fields.ValueField(default=list)),
                ("omitted_lines", models.PositiveIntegerField(default=0)),
                ("lines", playground.base.fields.ValueField(default=list)),
                ("words", models.TextField(default="")),
                (
                    "session",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="saved_sessions.session",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["session", "exchange"], name="traffic_sum_session_896cc0_idx"),
                    models.Index(fields=["session", "has_problem", "exchange"], name="traffic_sum_session_cf4cb1_idx"),
                    models.Index(fields=["session", "is_followed", "exchange"], name="traffic_sum_session_3fca64_idx"),
                ],
            },
        ),
    ]
