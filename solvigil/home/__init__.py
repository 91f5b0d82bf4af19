"""The home folder, and safe ways to write in it."""
