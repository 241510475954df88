"""`adsum camera`: watches a room, and sends the gateway the few frames that show someone new."""
