"""Sessions: the saved, shareable unit of tools, prompt, lanes and runs."""
