"""The list of log formats, and the choice of one for a log."""

from tokui.inputs.logs.base import LogFormat
from tokui.inputs.logs.claude_code import ClaudeCodeLog
from tokui.inputs.logs.codex import CodexLog
from tokui.inputs.logs.fields import JsonObject
from tokui.inputs.logs.requests import RequestLog

FORMATS: tuple[type[LogFormat], ...] = (ClaudeCodeLog, CodexLog, RequestLog)
LINES_TO_DECIDE = 200  # one of this many first lines must show the format


def format_of_line(line: JsonObject) -> type[LogFormat] | None:
    return next((format for format in FORMATS if format.matches(line)), None)
