"""The keys beside the messages: those that never reach the model, and those that change the call.

A key that is in neither list stays unread, so the report names it as not counted.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tokui.chat.formats.common.fields import Fields, names
from tokui.chat.request import ReplySchema, RequestSetting, compact
from tokui.text.json_positions import JsonLocation

NOT_IN_PROMPT = names("""
    stream stream_options temperature top_p top_k min_p n best_of seed stop stop_sequences
    frequency_penalty presence_penalty repetition_penalty length_penalty logit_bias logprobs
    top_logprobs prompt_logprobs min_tokens stop_token_ids ignore_eos skip_special_tokens echo
    prediction metadata store user safety_identifier moderation include background
    background_options max_tool_calls storage_routing access_programs diagnostics user_profile_id
    workspace_id billing_policy server_timeout_minutes timeout max_retries keep_alive provider
    candidate_count response_logprobs safety_settings labels http_options
    automatic_function_calling usage
""")
RESERVES = ("max_completion_tokens", "max_output_tokens", "max_tokens")

# Each setting, with the keys that it may hold at any depth. Other keys in it stay unread.
_SETTINGS = dict.fromkeys(
    names("""
        anthropic_version anthropic_beta betas speed inference_geo service_tier modalities verbosity
        parallel_tool_calls reasoning_effort personality truncation prompt_cache_key
        prompt_cache_retention add_generation_prompt continue_final_message response_mime_type
        response_modalities media_resolution thinking_level thinking_summaries
    """),
    names(""),
) | {
    "tool_choice": names(
        "type name function custom mode tools allowed_tools server_label disable_parallel_tool_use"
    ),
    "function_call": names("name"),
    "tool_config": names("function_calling_config mode allowed_function_names"),
    "thinking": names("type budget_tokens display"),
    "thinking_config": names("include_thoughts thinking_budget thinking_level"),
    "reasoning": names("effort summary generate_summary context mode"),
    "output_config": names("effort format type schema"),
    "output_format": names("type schema"),
    "response_format": names("type json_schema name description schema strict mime_type"),
    "text": names("format type verbosity name description schema strict"),
    "audio": names("format voice"),
    "prompt_cache_options": names("mode ttl prewarm comparison_response_id"),
}
# Settings that put something into the prompt, with the words that name it as not counted.
_ADDS = {
    "previous_response_id": "the earlier turns, which the provider holds",
    "conversation": "the earlier turns, which the provider holds",
    "prompt": "the stored prompt, which the provider holds",
    "cached_content": "the cached content, which the provider holds",
    "mcp_servers": "the tools of the MCP servers",
    "container": "the container and its skills",
    "context_management": "the changes that context_management makes",
    "compaction": "the changes that compaction makes",
    "web_search_options": "the results of the web search",
    "chat_template_kwargs": "chat_template_kwargs, which only a chat template reads",
    "documents": "documents, which only a chat template reads",
    "previous_interaction_id": "the earlier turns, which the provider holds",
    **dict.fromkeys(("response_schema", "response_json_schema"), "the schema of the reply"),
}
_NAMES = frozenset({*_SETTINGS, *_ADDS})


def read_settings(body: Fields) -> list[RequestSetting]:
    body.ignore(NOT_IN_PROMPT)
    settings = []
    for key, name in body.find(_NAMES):
        value, location = body.take(key)
        if value is None or (name in _ADDS and not value):
            continue
        if name == "chat_template_kwargs" and isinstance(value, dict):
            adds = f"template arguments ({', '.join(value)}), which only a chat template reads"
        elif name in _ADDS:
            adds = _ADDS[name]
        else:
            adds = _added_by(name, value)
            for inner in _objects_in(body, key, value, location):
                _read_known(inner, _SETTINGS[name])
        settings.append(RequestSetting(name, compact(value), location, adds))
    return settings


def read_reserve(body: Fields) -> int | None:
    """The most tokens that the reply may have."""
    key = body.key(*RESERVES)
    if key is None:
        return None
    value, location = body.take(key)
    body.ignore(RESERVES)
    if type(value) not in (int, float) or not abs(value) < 2**63 or value % 1:
        raise location.error(f'"{key}" must be a whole number')
    return int(value) if value >= 0 else None  # local servers take -1 for no limit


def read_choice(body: Mapping[str, Any]) -> tuple[str | None, str | None]:
    """The kind of tool choice, and the name of the tool that the model must call."""
    match body.get("tool_choice") or body.get("function_call"):
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return "function", name
        case str(kind) | {"type": str(kind)}:
            return "required" if kind == "any" else kind, None
    return None, None


def read_reply_schema(settings: Iterable[RequestSetting]) -> ReplySchema | None:
    """The reply's schema, under any of the keys that the APIs have for it."""
    for setting in settings:
        if setting.adds != _ADDS["response_schema"]:
            continue
        value = json.loads(setting.value)
        if setting.name in _ADDS:
            value = {"schema": value}
        form = value.get("json_schema") or value.get("format") or value
        if isinstance(form, dict) and isinstance(form.get("schema"), dict):
            texts = {k: form[k] for k in ("name", "description") if isinstance(form.get(k), str)}
            return ReplySchema(setting.name, form["schema"], setting.location, **texts)
    return None


def _added_by(name: str, value: Any) -> str:
    """In words, what this value of a setting puts into the prompt."""
    match name, value:
        case "reasoning", {"mode": "pro"}:
            return "the further calls that the pro mode makes"
        case (
            ("response_format", {"type": "json_schema"} | {"schema": dict()})
            | ("text", {"format": {"type": "json_schema"}})
            | ("output_config", {"format": dict()})
            | ("output_format", dict())
        ):
            return _ADDS["response_schema"]
    return ""


def _read_known(fields: Fields, known: frozenset[str]) -> None:
    for key, _ in fields.find(known):
        value, location = fields.take(key)
        if key != "schema":
            for inner in _objects_in(fields, key, value, location):
                _read_known(inner, known)


def _objects_in(owner: Fields, key: str, value: Any, location: JsonLocation) -> Iterator[Fields]:
    if isinstance(value, dict):
        yield owner.adopt(key, value, location)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _objects_in(owner, key, item, location.child(index))
