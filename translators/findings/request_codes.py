"""What can be found while encoding, parsing or checking a request."""
