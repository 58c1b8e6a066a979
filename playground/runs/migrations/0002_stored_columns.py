from django.db import migrations, models

import playground.base.fields

_STORED = {
    "run": ["inputs"],
    "exchange": ["conversation", "request_body", "request_findings", "response_body", "chunks", "reply", "blocks"],
}


class Migration(migrations.Migration):
    """The new columns take null, so SQLite adds them without copying its tables."""

    dependencies = [("runs", "0001_initial"), ("storage", "0001_initial")]

    operations = [
        *(
            migrations.AddField(model, f"stored_{name}", models.BinaryField(null=True))
            for model, names in _STORED.items()
            for name in names
        ),
        migrations.AddField("run", "model_names", playground.base.fields.ValueField(null=True)),
    ]
