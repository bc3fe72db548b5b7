"""Chat, generate and embed, each as one generator that does no I/O."""
