"""Recordings: an app's exchanges, filed as the turns of its conversations."""
