"""`ollama-fix demo`."""
