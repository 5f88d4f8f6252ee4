from pathlib import Path

from agno.agent import Agent
from agno.models.openai import OpenAIChat
from agno.tools.openai import OpenAITools

run = Agent(
    model=OpenAIChat(id="gpt-5"), tools=[OpenAITools(image_model="gpt-image-2")], telemetry=False
).run("Draw a fox")
Path("fox.png").write_bytes(run.images[0].content)
