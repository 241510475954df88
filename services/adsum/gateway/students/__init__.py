"""Students and their consent."""
