"""One method for both kinds of client: it blocks on a ``redis.Redis``, and is awaited on asyncio's.

Such a method is written once, as ``async def``. With a blocking client nothing in it ever pauses,
so it runs to its end at once and needs no event loop.
"""

import functools
from collections.abc import Callable, Coroutine, Generator, Sequence
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast, overload

import redis.asyncio

from .client import Client, is_asyncio
from .lua import Script
from .sending import send, send_async

AnyClient = TypeVar("AnyClient", covariant=True)
Result = TypeVar("Result", covariant=True)
Arguments = ParamSpec("Arguments")


class Caller(Generic[AnyClient]):
    """Calls Redis through a client of either kind."""

    def __init__(self, r: AnyClient) -> None:
        self._r: Client = r
        #: Whether the client is one of ``redis.asyncio``, so that calls must be awaited.
        self.is_async = is_asyncio(r)

    async def _script(self, script: Script, keys: Sequence[Any], args: Sequence[Any]) -> Any:
        if self.is_async:
            return await script.call_async(self._r, keys, args)
        return script(self._r, keys, args)

    async def _command(self, *command: Any, once: bool = True) -> Any:
        reply = (send_async if self.is_async else send)(self._r, *command, once=once)
        return await reply if self.is_async else reply


class _Method(Protocol[Arguments, Result]):
    """Tells a type checker that the client decides what a call returns."""

    @overload
    def __get__(
        self, caller: Caller[redis.asyncio.Redis | redis.asyncio.RedisCluster], owner: type, /
    ) -> Callable[Arguments, Coroutine[Any, Any, Result]]: ...
    @overload
    def __get__(self, caller: object, owner: type, /) -> Callable[Arguments, Result]: ...


def blocking_or_async(
    method: Callable[Concatenate[Any, Arguments], Coroutine[Any, Any, Result]],
) -> _Method[Arguments, Result]:
    """Decorate an ``async def`` method of a :class:`Caller`."""

    @functools.wraps(method)
    def call(self: Caller, *args: Any, **kwargs: Any) -> Any:
        return finish(self, method(self, *args, **kwargs))

    return cast(_Method[Arguments, Result], call)


def finish(caller: Caller, work: Coroutine[Any, Any, Any]) -> Any:
    """Run ``work`` and return its result. For an asyncio client, return an awaitable instead."""
    if caller.is_async:
        return _MustBeAwaited(work)
    try:
        work.send(None)
    except StopIteration as finished:
        return finished.value
    raise TypeError("with a blocking client, nothing can be awaited")


class _MustBeAwaited(Coroutine[Any, Any, Any]):
    """A bare coroutine is true, so ``if limiter.hit(user):`` would let everyone in."""

    def __init__(self, work: Coroutine[Any, Any, Any]) -> None:
        self._work = work

    def __bool__(self) -> bool:
        self.close()
        raise TypeError("the client is an asyncio one, so this call needs an await")

    def __await__(self) -> Generator[Any, None, Any]:
        return self._work.__await__()

    def send(self, value: Any) -> Any:
        return self._work.send(value)

    def throw(self, *error: Any) -> Any:
        return self._work.throw(*error)

    def close(self) -> None:
        self._work.close()
