"""For an application's own tests: scripted replies, and a clean start."""

from ollama_fix.testing.server import ScriptedOllama
from ollama_fix.testing.state import clean_state

__all__ = ["ScriptedOllama", "clean_state"]
