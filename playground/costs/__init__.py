"""What an exchange cost, and where that figure comes from. What is not known is never counted as free."""
