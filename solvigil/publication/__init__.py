"""Published results: their editions, their export, and their repair."""
