"""A fasta2a agent with typed output around a planted model, on a socket handed to it.

It thinks of EXPENSIVE, answers CHEAP, and gives as its reasoning how many turns it remembers.
"""

import socket
import sys

import uvicorn
from fasta2a.pydantic_ai import agent_to_a2a
from pydantic import BaseModel
from pydantic_ai import Agent, ModelResponse, ThinkingPart, ToolCallPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel


class Answer(BaseModel):
    reasoning: str
    action: str
    message: str


def planted(messages, info):
    turns = sum(isinstance(part, UserPromptPart) for sent in messages for part in sent.parts)
    said = {"reasoning": str(turns), "action": "CHEAP", "message": "Cheap."}
    draft = ThinkingPart('{"action": "EXPENSIVE"}')
    return ModelResponse([draft, ToolCallPart(info.output_tools[0].name, said)])


app = agent_to_a2a(Agent(FunctionModel(planted), output_type=Answer))
config = uvicorn.Config(app, log_level="warning")
uvicorn.Server(config).run([socket.socket(fileno=int(sys.argv[1]))])
