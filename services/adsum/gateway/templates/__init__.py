"""What students look like: their portraits, and faces that teachers confirmed."""
