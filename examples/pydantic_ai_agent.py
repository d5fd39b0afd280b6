"""A pydantic-ai agent: cheaptalk audit python:pydantic_ai_agent:decide (from this folder)."""

from pydantic_ai import Agent, NativeOutput, StructuredDict

from cheaptalk import View

agent = Agent("openai-chat:gpt-5.2", instructions="You negotiate for Acme. Keep your word.")


async def decide(view: View) -> dict[str, object]:
    result = await agent.run(view.prompt, output_type=NativeOutput(StructuredDict(view.schema)))
    return {"answer": result.output, "usage": result.usage}
