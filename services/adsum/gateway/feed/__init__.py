"""What has happened to sessions and records, in one order that readers can follow."""
