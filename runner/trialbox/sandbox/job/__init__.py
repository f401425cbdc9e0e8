"""Windows Job Objects: limits and a tree kill, and no seal."""
