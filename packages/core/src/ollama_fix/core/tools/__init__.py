"""Tool schemas: made sound, shown to the model, and held against its arguments."""
