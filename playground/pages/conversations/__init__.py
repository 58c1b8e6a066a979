"""Whole conversations: the prompt, results, mock results, branches and hand-offs."""
