"""Build the `/api/chat` body so that what was asked for reaches the model."""
