"""The live board: what viewers see of a run, and how it reaches them over websockets."""
