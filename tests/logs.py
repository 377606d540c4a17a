"""Write logs in the formats of the two coding agents, for tests and benchmarks."""

import base64
import copy
import gzip
import hashlib
import json
from datetime import UTC, datetime, timedelta

import yaml

URL = "http://localhost/v1/messages?beta=true"
SONNET = "claude-sonnet-4-5-20250929"


class Log:
    def __init__(self):
        self.lines = []
        self.now = datetime(2025, 10, 1, 9, tzinfo=UTC)

    def wait(self, minutes):
        self.now += timedelta(minutes=minutes)

    def stamp(self):
        self.now += timedelta(seconds=1)
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    @property
    def text(self):
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in self.lines)

    def save(self, path):
        path.write_bytes(self.text.encode())
        return path


class ClaudeCode(Log):
    """`side` is the name of a side chain, and None is the main conversation."""

    def __init__(self):
        super().__init__()
        self.lines.append({"type": "file-history-snapshot", "messageId": "m", "snapshot": {}})
        self.tips = {}

    def add(self, kind, side=None, **fields):
        uuid = f"{len(self.lines):08}-0000-4000-8000-000000000000"
        head = {"parentUuid": self.tips.get(side), "isSidechain": side is not None, "type": kind}
        self.lines.append(head | {"uuid": uuid, "timestamp": self.stamp()} | fields)
        self.tips[side] = uuid
        return uuid

    def user(self, content, side=None, **fields):
        return self.add("user", side, message={"role": "user", "content": content}, **fields)

    def reply(self, *blocks, read=0, write=0, fresh=4, output=50, hour=False, side=None, **others):
        """One call. It takes a line for each block."""
        lifetimes = dict.fromkeys(("ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens"), 0)
        lifetimes[f"ephemeral_{'1h' if hour else '5m'}_input_tokens"] = write
        usage = {
            "input_tokens": fresh,
            "cache_creation_input_tokens": write,
            "cache_read_input_tokens": read,
            "cache_creation": lifetimes,
            "output_tokens": output,
        }
        message = {"id": f"msg_{len(self.lines)}", "role": "assistant", "model": SONNET} | others
        for block in blocks or ["Done."]:
            content = [{"type": "text", "text": block} if isinstance(block, str) else block]
            uuid = self.add(
                "assistant", side, message=message | {"content": content, "usage": usage}
            )
        return uuid

    def tool(self, name, arguments, result, side=None, **usage):
        """One call that uses a tool, and the tool's result."""
        id = f"toolu_{len(self.lines)}"
        use = {"type": "tool_use", "id": id, "name": name, "input": arguments}
        self.reply("Let me look.", use, side=side, **usage)
        block = {"type": "tool_result", "tool_use_id": id, "content": result}
        return self.user([block], side, toolUseResult={"stdout": result})

    def compact(self, summary):
        before = self.tips.pop(None)
        self.add("system", subtype="compact_boundary", logicalParentUuid=before)
        self.user(summary, isCompactSummary=True)


def digest(value):
    compact = json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(compact.encode()).hexdigest()


def text_block(text):
    return {"type": "text", "text": text}


class ClaudeCodeToday(ClaudeCode):
    """Also logs each request, as version 2.1 does. `sent` has them as the provider got them."""

    MARK = {"type": "ephemeral"}  # noqa: RUF012

    def __init__(self, system="You look after a harbour. " * 40, agent=None, keep_sent=True):
        super().__init__()
        self.lines, self.agent, self.keep_sent = [{"type": "api-request-route"}], agent, keep_sent
        self.system, self.tools = system, [self.tool_named(n) for n in ("Read", "Bash", "Edit")]
        self.sent, self.messages, self.hashes, self.reminders = [], [], [], []
        self.logged, self.base = set(), None

    @staticmethod
    def tool_named(name):
        schema = {"type": "object", "properties": {"file_path": {"type": "string"}}}
        return {"name": name, "description": f"Use {name} with care. " * 9, "input_schema": schema}

    def add(self, kind, side=None, **fields):
        uuid = super().add(kind, self.agent, **fields, agentId=self.agent)
        self.lines[-1]["uuid"] = self.tips[self.agent] = f"{self.agent}-{uuid}"
        return self.tips[self.agent]

    def attach(self, kind, text, **fields):
        """A text that the agent puts before the user's next message."""
        text = f"<system-reminder>\n{text}\n</system-reminder>"
        self.add("attachment", attachment={"type": kind} | fields, rendered=[{"content": text}])
        self.reminders.append(text_block(text))

    def user(self, content, side=None, **fields):
        blocks = [text_block(content)] if isinstance(content, str) else content
        self._send({"role": "user", "content": self.reminders + blocks})
        uuid = super().user(content, **fields)
        if self.reminders:
            blob = {"hash": self.hashes[-1], "message": self.messages[-1]}
            self.lines.append({"type": "api-request-blob"} | blob)
        self.reminders = []
        return uuid

    def reply(self, *blocks, **others):
        shape = {"system": [text_block(self.system)], "tools": self.tools}
        if (name := digest(shape)) not in self.logged:
            self.logged.add(name)
            self.lines.append({"type": "api-request-shape", "shapeHash": name, "shape": shape})
        last = len(self.messages) - 1
        path = ["messages", last, "content", len(self.messages[last]["content"]) - 1]
        base, keep = self.base or (None, 0)
        params = {"model": SONNET, "max_tokens": 1000}
        request = {"type": "api-request", "id": f"{self.agent}-{len(self.lines)}", "base": base}
        request |= {"shapeHash": name, "params": params | {"betas": ["a-beta"]}, "keep": keep}
        request |= {
            "tail": self.hashes[keep:],
            "cacheControl": [{"path": path, "value": self.MARK}],
        }
        self.lines.append(request)
        self.base = request["id"], len(self.hashes)
        if self.keep_sent:
            self.sent.append(copy.deepcopy(params | shape | {"messages": self.messages}))
            self.sent[-1]["messages"][last]["content"][-1]["cache_control"] = self.MARK
        first = len(self.lines)
        uuid = super().reply(*blocks, id=f"msg_{request['id']}", **others)
        for line in self.lines[first:]:
            line["requestRef"] = request["id"]
            line["message"]["usage"] |= {"service_tier": "standard", "speed": "standard"}
            line["message"]["usage"] |= {"output_tokens_details": {"thinking_tokens": 0}}
            line["message"]["usage"] |= {"server_tool_use": {"web_search_requests": 0}}
        content = [line["message"]["content"][0] for line in self.lines[first:]]
        self._send({"role": "assistant", "content": content})
        self.lines += [{"type": "last-prompt"}, {"type": "atis-latch"}]
        return uuid

    def compact(self, summary):
        self.messages, self.hashes, self.base = [], [], None
        super().compact(summary)

    def total(self, **usage):
        """The agent's own total."""
        self.lines.append({"type": "cost-state", "startTime": 1, "modelUsage": {SONNET: usage}})

    def _send(self, message):
        self.messages.append(message)
        self.hashes.append(digest(message))


class Codex(Log):
    """`usage_at` says how many of a step's three items are written before its usage."""

    def __init__(self, version="0.40.0", usage_at=0):
        super().__init__()
        self.usage_at, self.total = usage_at, 0
        self.add("session_meta", id="s", cli_version=version)

    def add(self, kind, **payload):
        self.lines.append({"timestamp": self.stamp(), "type": kind, "payload": payload})

    def item(self, kind, **fields):
        self.add("response_item", type=kind, **fields)

    def user(self, text, model="gpt-5"):
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        self.add("event_msg", type="user_message", message=text)
        self.add("turn_context", model=model)

    def usage(self, tokens, cached=0, output=50):
        self.total += tokens
        last = {"input_tokens": tokens, "cached_input_tokens": cached, "output_tokens": output}
        info = {"total_token_usage": {"input_tokens": self.total}, "last_token_usage": last}
        self.add("event_msg", type="token_count", info=info | {"model_context_window": 272_000})

    def shell(self, command, result, tokens, cached=0):
        """One call that runs a command, and the command's output."""
        id = f"call_{len(self.lines)}"
        arguments = json.dumps({"command": ["bash", "-lc", command]})
        summary = [{"type": "summary_text", "text": "Looking."}]
        steps = [
            lambda: self.item("reasoning", summary=summary, encrypted_content="gAAAA" * 200),
            lambda: self.item("function_call", name="shell", arguments=arguments, call_id=id),
            lambda: self.item("function_call_output", call_id=id, output=result),
        ]
        steps.insert(self.usage_at, lambda: self.usage(tokens, cached))
        for step in steps:
            step()


class CodexToday(Codex):
    """Also logs its tools and instructions, and a record of each call, as version 0.173 does."""

    METADATA = "internal_chat_message_metadata_passthrough"

    def __init__(self, keep_sent=True):
        super().__init__("0.173.0", usage_at=2)
        self.sent, self.items, self.keep_sent = [], [], keep_sent
        tools = [
            {"type": "function", "name": name, "description": f"Use {name}.", "parameters": {}}
            for name in ("shell", "sleep")
        ]
        self.item("additional_tools", role="developer", tools=tools)
        self.told("model.base_instructions", "You look after a harbour. " * 40)
        self.add("world_state", full=True)

    def told(self, kind, text, role="developer"):
        content, metadata = [{"type": "input_text", "text": text}], {"content_item_kinds": [kind]}
        self.item("message", role=role, content=content, **{self.METADATA: metadata})

    def item(self, kind, **fields):
        super().item(kind, **fields)
        self.items.append({"type": kind} | {k: v for k, v in fields.items() if k != self.METADATA})

    def usage(self, tokens, cached=0, output=50):
        if self.keep_sent:
            self.sent.append({"model": "gpt-5", "input": self.items[:-2]})
        usage = {"input_tokens": tokens, "cached_input_tokens": cached, "output_tokens": output}
        self.add("token_usage_record", response_id=f"r{len(self.lines)}", usage=usage)
        self.add("event_msg", type="item_completed")
        super().usage(tokens, cached, output)


def cassette(calls):
    """vcrpy's YAML for pairs of a request and its reply. A reply is gzipped, as on the wire."""
    interactions = [
        {
            "request": {"body": json.dumps(request), "method": "POST", "uri": URL},
            "response": {
                "body": {"string": gzip.compress(json.dumps(reply).encode())},
                "headers": {"Date": [f"Wed, 01 Oct 2025 09:00:{second:02} GMT"]},
                "status": {"code": 200, "message": "OK"},
            },
        }
        for second, (request, reply) in enumerate(calls)
    ]
    return yaml.safe_dump({"interactions": interactions, "version": 1})


def har(calls):
    """A HAR file for pairs of a request and its reply, after a call that is not to a model."""
    entries = [{"request": {"method": "GET", "url": "http://localhost/"}, "response": {}}]
    for second, (request, reply) in enumerate(calls):
        content = {"text": base64.b64encode(json.dumps(reply).encode()).decode()}
        asked = {"method": "POST", "url": URL, "postData": {"text": json.dumps(request)}}
        answer = {"status": 200, "content": content | {"encoding": "base64"}}
        time = f"2025-10-01T09:00:{second:02}.000Z"
        entries.append({"startedDateTime": time, "request": asked, "response": answer})
    return json.dumps({"log": {"version": "1.2", "entries": entries}}, indent=2)
