"""The four protocols. Each module has all that is particular to one."""

from trialbox.gateway.wires.base import Json, Wire
from trialbox.gateway.wires.chat import CHAT
from trialbox.gateway.wires.gemini import GEMINI
from trialbox.gateway.wires.messages import MESSAGES
from trialbox.gateway.wires.responses import RESPONSES

__all__ = ["CHAT", "GEMINI", "MESSAGES", "RESPONSES", "WIRES", "Json", "Wire"]
WIRES: dict[str, Wire] = {wire.name: wire for wire in (CHAT, RESPONSES, MESSAGES, GEMINI)}
