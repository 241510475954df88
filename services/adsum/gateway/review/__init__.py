"""A teacher's review of a session: what to look at, correcting it, and undoing that."""
