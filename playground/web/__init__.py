"""The two module paths that released migrations import. The code is in `playground.base`."""
