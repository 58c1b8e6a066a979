"""The commands of `toolwire`. Each module has `HELP`, `add_arguments` and `run`, and loads Django only if it must."""
