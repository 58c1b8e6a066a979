"""Plans, sends and records exchanges. A run belongs to the server, not to a socket."""
