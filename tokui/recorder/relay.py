"""A server on loopback that passes each request on to its provider, and the reply back."""

import asyncio
import contextlib
import logging
import re
import secrets
import ssl
import threading
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from urllib.parse import urljoin

import aiohttp
import truststore
from aiohttp import web
from yarl import URL

from tokui.inputs.replies import LARGEST_BODY
from tokui.recorder.lines import Body, RelayedCall
from tokui.recorder.upstreams import LOOPBACK, Upstream

_MODEL_CALL = re.compile(
    r"/v1/messages|/chat/completions|/responses(/compact)?"
    r"|.*/(?P<model>[^/]+):(generateContent|streamGenerateContent)"
)
# These headers describe one connection, so each side of the relay has its own.
_OF_ONE_CONNECTION = re.compile(
    r"connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|host|expect"
    r"|sec-websocket-(key|version|extensions|protocol)",
    re.IGNORECASE,
)
_KEY_HEADERS = ("Authorization", "X-Api-Key", "X-Goog-Api-Key", "Api-Key")
_LONGEST_HEADER = 1 << 17
_NOT_SENT = {  # every SDK can read this error, and none tries again after status 400
    "type": "error",
    "error": {
        "type": "invalid_request_error",
        "code": 400,
        "message": "tokui record --no-send did not send this request.",
    },
}
_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


class Relay:
    """Relays only to the given upstreams, under a path that cannot be guessed."""

    def __init__(
        self,
        upstreams: Mapping[str, Upstream],
        record: Callable[[RelayedCall], None],
        *,
        send: bool,
    ) -> None:
        self.others: Counter[str] = Counter()  # the requests that are not recorded, by path
        self._upstreams, self._record, self._send = upstreams, record, send
        self._secret = secrets.token_hex(16)
        self._addresses: dict[str, str] = {}

    @contextlib.contextmanager
    def running(self) -> Iterator[dict[str, str]]:
        """Serve from a thread, and give the address for each upstream."""
        loop, stack = asyncio.new_event_loop(), contextlib.AsyncExitStack()
        loop.run_until_complete(stack.enter_async_context(self._serving()))
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield self._addresses
        finally:
            asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    @contextlib.asynccontextmanager
    async def _serving(self) -> AsyncIterator[None]:
        logging.getLogger("aiohttp").addHandler(logging.NullHandler())  # its errors quote headers
        trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4, ssl=trust),
            timeout=aiohttp.ClientTimeout(),  # the program has its own
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            max_field_size=_LONGEST_HEADER,
        )
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        app.on_response_prepare.append(_remove_added_headers)
        runner = web.AppRunner(
            app,
            handler_cancellation=True,  # when the program hangs up, the provider must stop too
            shutdown_timeout=0.5,
            access_log=None,
            auto_decompress=False,
            max_field_size=_LONGEST_HEADER,
        )
        async with self._session:
            await runner.setup()
            await web.TCPSite(runner, LOOPBACK, 0, backlog=1024).start()
            base = f"http://{LOOPBACK}:{runner.addresses[0][1]}/{self._secret}"
            self._addresses = {name: f"{base}/{name}" for name in self._upstreams}
            yield
            await runner.cleanup()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        parts = re.fullmatch(r"/([0-9a-f]+)/([a-z]+)([/?].*|)", request.raw_path)
        if not (
            parts and secrets.compare_digest(parts[1], self._secret) and parts[2] in self._upstreams
        ):
            raise web.HTTPNotFound
        name, rest = parts[2], parts[3]
        path, call = rest.partition("?")[0], None
        if request.method == "POST" and (found := _MODEL_CALL.fullmatch(path)):
            body = Body(request.headers.get("Content-Encoding", ""))
            keys = [request.headers.get(header, "").rpartition(" ")[2] for header in _KEY_HEADERS]
            call = RelayedCall(
                body, found["model"], [*keys, request.query.get("key", "")], self._send
            )
            body.data += await request.content.read()
        else:
            self.others[path] += 1
        try:
            if not self._send:
                return web.json_response(_NOT_SENT, status=400)
            if request.headers.get("Upgrade", "").lower() == "websocket":
                return await self._pass_messages(request, self._upstreams[name], rest)
            return await self._pass_on(request, name, rest, call)
        except (aiohttp.ClientError, OSError) as error:
            if request.transport and not request.transport.is_closing():
                request.transport.close()  # the program sees a broken connection, as it would have
                if call:  # the words of other errors can quote the query
                    is_safe = isinstance(error, aiohttp.ClientConnectorError)
                    call.failure = str(error) if is_safe else type(error).__name__
            return web.Response()
        finally:
            if call:
                self._record(call)

    async def _pass_on(
        self, request: web.Request, name: str, rest: str, call: RelayedCall | None
    ) -> web.StreamResponse:
        upstream = self._upstreams[name]
        upload = request.content if request.body_exists else None
        async with self._session.request(
            request.method,
            upstream.address_of(rest),
            headers=_passed(request.headers, upstream),
            data=call.request.data if call else upload,
            proxy=upstream.proxy,
            allow_redirects=False,
        ) as reply:
            response = web.StreamResponse(
                status=reply.status, reason=reply.reason, headers=_passed(reply.headers)
            )
            response.given = set(map(str.lower, reply.headers))  # type: ignore[attr-defined]
            self._point_at_relay(response, reply.url, name)
            if call:
                call.status = reply.status
                call.reply.encoding = reply.headers.get("Content-Encoding", "")
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                if call and len(call.reply.data) <= LARGEST_BODY:
                    call.reply.data += chunk
                await response.write(chunk)
            if call:
                call.has_ended = True
            return response

    def _point_at_relay(self, response: web.StreamResponse, asked: URL, name: str) -> None:
        """Change the two headers whose addresses would fail as they are."""
        relay, base = self._addresses[name], self._upstreams[name].address_of("/")
        if location := response.headers.get("Location"):  # an SDK gives no key to another host
            target = urljoin(str(asked), location)
            if target.startswith(str(base)):
                target = f"{relay}/{target.removeprefix(str(base))}"
            response.headers["Location"] = target
        if upload := response.headers.get("X-Goog-Upload-URL"):  # its SDK puts in the relay's host
            rest = URL(upload, encoded=True).raw_path_qs.removeprefix(base.raw_path).lstrip("/")
            response.headers["X-Goog-Upload-URL"] = f"{relay}/{rest}"

    async def _pass_messages(
        self, request: web.Request, upstream: Upstream, rest: str
    ) -> web.StreamResponse:
        """Relay a WebSocket, without recording it."""
        try:
            provider = await self._session.ws_connect(
                upstream.address_of(rest),
                headers=_passed(request.headers, upstream),
                protocols=re.findall(r"[^, ]+", request.headers.get("Sec-WebSocket-Protocol", "")),
                proxy=upstream.proxy,
                max_msg_size=0,
            )
        except aiohttp.WSServerHandshakeError as error:
            return web.Response(status=error.status)
        program = web.WebSocketResponse(protocols=[provider.protocol or ""], max_msg_size=0)
        async with provider:
            await program.prepare(request)
            await asyncio.gather(_copy(program, provider), _copy(provider, program))
        return program


async def _copy(source: _Socket, target: _Socket) -> None:
    while isinstance((message := await source.receive()).data, str | bytes):
        data = message.data
        await (target.send_str(data) if isinstance(data, str) else target.send_bytes(data))
    if message.type is aiohttp.WSMsgType.CLOSE:
        await target.close(code=message.data or 1000, message=(message.extra or "").encode())
    elif message.type is not aiohttp.WSMsgType.CLOSING:
        await target.close(code=aiohttp.WSCloseCode.INTERNAL_ERROR)


def _passed(headers: Mapping[str, str], to: Upstream | None = None) -> list[tuple[str, str]]:
    """The headers to pass on. As in the SDKs, a password in the address replaces Authorization."""
    replaced = "authorization" if to and (to.url.user or to.url.password) else ""
    return [
        (name, value)
        for name, value in headers.items()
        if not _OF_ONE_CONNECTION.fullmatch(name) and name.lower() != replaced
    ]


async def _remove_added_headers(request: web.Request, response: web.StreamResponse) -> None:
    """Remove the headers that aiohttp adds to a reply that had none of them."""
    added = {"server", "date", "content-type"}
    for name in added - getattr(response, "given", added):
        response.headers.popall(name, None)
