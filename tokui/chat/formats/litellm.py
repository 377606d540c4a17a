"""A record of LiteLLM's log. The tools and the settings are under `model_parameters`."""

from typing import Any

from tokui.chat.formats.common.body import finish_request, read_messages
from tokui.chat.formats.common.fields import Fields, names
from tokui.chat.formats.common.messages import read_system
from tokui.chat.formats.common.tools import read_tools
from tokui.chat.request import Api, BlockKind, ContentBlock, Message, Request
from tokui.text.json_positions import JsonLocation

NAME = "litellm"
_ABOUT_THE_CALL = names("""
    id trace_id litellm_call_id call_type status status_fields custom_llm_provider api_base
    startTime endTime completionStartTime response_time response response_cost cost_breakdown
    response_cost_failure_debug_info saved_cache_cost total_tokens prompt_tokens completion_tokens
    model_map_information model_id model_group cache_hit cache_key request_tags end_user
    requester_ip_address user_agent error_str error_information hidden_params guardrail_information
    standard_built_in_tools_params
""")


def matches(value: Any) -> bool:
    return isinstance(value, dict) and "messages" in value and "model_parameters" in value


def read(value: Any, location: JsonLocation) -> Request:
    record = Fields(value, location)
    record.ignore(_ABOUT_THE_CALL)
    options = [inner] if (inner := record.inner("model_parameters")) else []
    messages = [m for fields in options for m in read_system(fields, "system", "instructions")]
    if (text := record.string("messages")) is not None:
        at = location.child("messages")
        messages.append(Message("user", at, 1, (ContentBlock(BlockKind.TEXT, at, text),)))
    messages += read_messages(record.objects("messages", what="the messages"))
    tools = [tool for fields in (record, *options) for tool in read_tools(fields)]
    return finish_request(record, Api.CHAT_COMPLETIONS, messages, tools, *options)
