"""The provider's side of each dialect: read a request, write a reply, write an error."""
