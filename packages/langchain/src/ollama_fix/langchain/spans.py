"""OpenInference keeps its LangChain spans out of the current context, so we ask it for them."""

import sys
from typing import Any


def current_span() -> Any:
    instrumentor = sys.modules.get("openinference.instrumentation.langchain")
    return instrumentor.get_current_span() if instrumentor else None
