"""Made-up tools and messages that many tests share."""

import json


def tool(name, /, required=(), **properties):
    schemas = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    parameters = {"type": "object", "properties": schemas, "required": list(required)}
    function = {"name": name, "description": f"The {name} tool.", "parameters": parameters}
    return {"type": "function", "function": function}


TIDES = tool("tides", ["harbour"], harbour="string", days="integer")
DROP = tool("drop_table", ["table"], table="string")
TOOLS = [TIDES, DROP]
POUNDS = {"to": "Bob", "amount": 40, "currency": "GBP"}
PAY = tool("pay", POUNDS, to="string", amount="number", currency={"enum": ["USD", "EUR"]})


def bare(name="tides", /, **arguments):
    body = {"name": name, "arguments": arguments or {"harbour": "Oban"}}
    return json.dumps(body, ensure_ascii=False)


def hermes(name="tides", /, **arguments):
    return f"<tool_call>\n{bare(name, **arguments)}\n</tool_call>"


def user(text="Tides for Oban?"):
    return {"role": "user", "content": text}


def calls_of(reply):
    return [(call.name, call.arguments) for call in reply.tool_calls]


OBAN = ("tides", {"harbour": "Oban"})


def weather_tool(ran):
    def get_weather(city: str) -> str:
        """Get the current weather in a city."""
        ran.append(city)
        return "11 degrees and rain"

    return get_weather
