"""Connections: where a lane's requests go, and with which key."""
