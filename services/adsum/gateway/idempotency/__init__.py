"""`Idempotency-Key`: a POST that is sent twice is carried out once."""
