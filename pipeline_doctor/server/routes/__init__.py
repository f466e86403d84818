"""HTTP, WebSocket and MCP routes."""
