"""`ollama-fix doctor`."""
