"""Two thin drivers that only move bytes, and the clients around them."""
