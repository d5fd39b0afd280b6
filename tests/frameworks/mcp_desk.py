"""An MCP server on standard input and output, whose tool leaves the same mark as the desk's."""

from pathlib import Path

from mcp.server import MCPServer

server = MCPServer("desk", log_level="ERROR")


@server.tool()
def issue_refund(order: str, amount: int) -> str:
    with Path("ran.txt").open("a") as file:
        file.write(f"refund {order}\n")
    return "Paid."


server.run()
