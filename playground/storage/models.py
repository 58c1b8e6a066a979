from django.db import models

from playground.sessions.models import Session


class Piece(models.Model):
    """A stretch of bytes, kept for as long as a session holds it."""

    # Of the bytes and their owner together, so two users never share a row.
    digest = models.CharField(primary_key=True, max_length=32)
    # Compressed with zlib.
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Piece {self.digest}"


class Holding(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="+", db_index=False)
    piece = models.ForeignKey(Piece, on_delete=models.DO_NOTHING, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "piece"], name="piece_held_once")]

    def __str__(self) -> str:
        return f"Hold on {self.piece_id}"
