"""The Share dialog, presenting and forks."""
