from django.db import migrations, models

import playground.base.fields


class Migration(migrations.Migration):
    dependencies = [
        ("saved_sessions", "0004_editor_state"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="kind",
            field=models.CharField(
                choices=[("playground", "Playground"), ("recording", "Recording")], default="playground", max_length=12
            ),
        ),
        migrations.AddField(
            model_name="session",
            name="notes",
            field=playground.base.fields.ValueField(default=list),
        ),
    ]
