from django.db import migrations, models

import playground.base.fields


class Migration(migrations.Migration):
    dependencies = [
        ("saved_sessions", "0003_session_hidden_at"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="earlier_models",
            field=playground.base.fields.ValueField(default=dict),
        ),
        migrations.AddField(
            model_name="session",
            name="entry_keys",
            field=playground.base.fields.ValueField(default=list),
        ),
        migrations.AddField(
            model_name="session",
            name="has_had_link",
            field=models.BooleanField(default=False),
        ),
    ]
