"""Reads what people paste or upload. Nothing is evaluated, and no credential is kept."""

from translators.reading.shapes import ToolSet, read_tool_definitions
from translators.reading.tools import read_tools

__all__ = ["ToolSet", "read_tool_definitions", "read_tools"]
