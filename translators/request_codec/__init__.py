"""What every dialect's encoder and parser is built on."""
