"""One folder for each wire format. `translators.registry` lists them."""
