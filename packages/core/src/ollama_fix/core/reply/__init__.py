"""One attempt: reconcile what the server parsed with what the model wrote."""
