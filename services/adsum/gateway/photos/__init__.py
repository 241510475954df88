"""Class photos and the faces in them."""
