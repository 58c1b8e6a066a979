"""Share links, their audience, presenting and forks."""
