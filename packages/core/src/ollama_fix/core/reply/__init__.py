"""One way from the server's lines to events: source, reading, outbox."""
