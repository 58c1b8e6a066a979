"""Answers an app's requests from a file. It needs no database, and never opens a connection of its own."""
