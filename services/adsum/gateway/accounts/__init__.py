"""Sign-in, accounts and keys."""
