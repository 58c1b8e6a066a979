"""Runs and their exchanges: planning, sending and recording. A run belongs to the server, not to a socket."""
