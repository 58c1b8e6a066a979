"""What the conversation slots of the page and the board show."""
