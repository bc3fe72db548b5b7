"""Choose the context window, and never let the server cut a prompt silently."""
