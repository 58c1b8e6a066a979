"""Team mode: who may sign in, and how much they may send."""
