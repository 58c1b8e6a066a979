"""The board: the lanes of one run, as the page and its websocket show them."""
