"""JSON Schema with no target in sight: one walker, its rewrites, the rule sets that choose them, and validation."""
