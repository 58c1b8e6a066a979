from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [("saved_sessions", "0003_session_hidden_at")]

    operations = [
        migrations.CreateModel(
            name="Piece",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("data", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Holding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("piece", models.ForeignKey("storage.piece", models.DO_NOTHING, related_name="+")),
                (
                    "session",
                    models.ForeignKey("saved_sessions.session", models.CASCADE, related_name="+", db_index=False),
                ),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("session", "piece"), name="piece_held_once")]},
        ),
    ]
