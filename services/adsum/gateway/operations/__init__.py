"""Looking after an installation: backups, keys and checks."""
