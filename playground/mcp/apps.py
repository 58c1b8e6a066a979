from django.apps import AppConfig


class McpConfig(AppConfig):
    name = "playground.mcp"
