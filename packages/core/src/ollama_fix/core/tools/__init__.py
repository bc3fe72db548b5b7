"""Tool schemas: cleaned, shown to the model, and held against its calls."""
