from django.db import migrations, models

import playground.base.fields


class Migration(migrations.Migration):
    dependencies = [("runs", "0003_store_values_once")]

    operations = [
        migrations.RemoveField("run", "inputs"),
        migrations.AlterField("run", "model_names", playground.base.fields.ValueField(default=list)),
        *(
            migrations.RemoveField("exchange", name)
            for name in ("conversation", "request_body", "request_findings", "reply", "blocks")
        ),
        migrations.AddField("exchange", "mismatch", models.TextField(default="")),
    ]
