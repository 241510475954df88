"""What a face's pixels say of the photo: too small, blurred, dark or turned."""

# Narrower than this, in pixels, a face is seldom recognised.
SMALL_FACE = 24
