"""ARC-Bench entries: making, checking, packing and submitting them."""
