"""OpenAI Chat Completions, which most other hosts also speak."""
