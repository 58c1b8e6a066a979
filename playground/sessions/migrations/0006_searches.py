import django.db.models.deletion
from django.db import migrations, models

import playground.base.fields


class Migration(migrations.Migration):
    dependencies = [
        ("saved_sessions", "0005_recordings"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="search",
            field=playground.base.fields.ValueField(null=True),
        ),
        migrations.AddField(
            model_name="session",
            name="started_from",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="searches",
                to="saved_sessions.session",
            ),
        ),
        migrations.AlterField(
            model_name="session",
            name="kind",
            field=models.CharField(
                choices=[("playground", "Playground"), ("recording", "Recording"), ("search", "Search for a cause")],
                default="playground",
                max_length=12,
            ),
        ),
    ]
