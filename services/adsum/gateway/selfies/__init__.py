"""Students' own pictures of their face, which count once a teacher approves them."""
