"""Students' own word on a session: disputes of an absence, and claims to a face."""
