"""What can be found while decoding a reply."""
