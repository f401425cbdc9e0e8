"""Images as files, which any backend on another machine can run."""
