"""Arrays in, arrays out: no database and no network."""
