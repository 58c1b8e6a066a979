"""What every dialect's part of the simulator is built on: a request as a provider reads it, and its answer."""
