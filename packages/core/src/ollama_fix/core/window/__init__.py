"""The context window: a pure choice of its size, and a store of what is known."""
