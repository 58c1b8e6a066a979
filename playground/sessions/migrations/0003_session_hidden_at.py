from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("saved_sessions", "0002_session_snapshot_of")]

    operations = [migrations.AddField("session", "hidden_at", models.DateTimeField(db_index=True, null=True))]
