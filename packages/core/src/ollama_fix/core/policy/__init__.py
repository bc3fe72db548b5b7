"""Whether to go on or ask again, and which result stands. Pure functions of frozen values."""
