"""Large values, stored once and compressed, and the space that they take."""
