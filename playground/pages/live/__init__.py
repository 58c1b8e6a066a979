"""Rooms, which keep a page current for its viewers over websockets."""
