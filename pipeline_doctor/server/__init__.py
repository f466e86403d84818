"""The API: HTTP, OpenEnv's WebSocket and MCP, on one service of durable sessions."""
