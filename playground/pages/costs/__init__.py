"""The dialog in which a user sets the price of a model."""
