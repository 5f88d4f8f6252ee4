from pathlib import Path

from pydantic_ai import Agent, BinaryImage

Path("fox.png").write_bytes(
    Agent("openai-responses:gpt-5", output_type=BinaryImage).run_sync("Draw a fox").output.data
)
