from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sharing", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="link",
            name="allowed_credentials",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="link",
            name="cleared_state",
            field=models.CharField(default="", max_length=64),
        ),
    ]
