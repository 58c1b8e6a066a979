"""The inspector: an exchange as it crossed the wire, frame by frame, and the ways to take it away."""
