"""Compare coding agents fairly."""
