"""What a server and a model can do, and how to talk to them."""
