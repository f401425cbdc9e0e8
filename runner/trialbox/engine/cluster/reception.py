"""What a client installs in a Dask worker: one more operation, which runs on the worker's own loop."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Any

from trialbox.core.errors import InputError
from trialbox.engine.cluster.boxes import Outbox
from trialbox.engine.cluster.messages import OPERATION, Brief, Orders, Piece, edition
from trialbox.settings import load_settings

if TYPE_CHECKING:
    from trialbox.engine.cluster.post import Post


def install(dask_worker: Any) -> None:
    edition()  # Now, as the code that is loaded stays what it is after an upgrade.
    dask_worker.handlers.setdefault(OPERATION, Reception(dask_worker).serve)


class Reception:
    def __init__(self, dask_worker: Any) -> None:
        self._worker = dask_worker
        self._posts: dict[str, Post] = {}
        self._joining, self._turn = asyncio.Lock(), asyncio.Lock()

    async def serve(self, verb: str, text: str, data: bytes) -> bytes | str | None:
        """Text is a refusal, and None means that the run is not known here."""
        if verb == "edition":
            return edition().encode()
        try:
            if verb == "join":
                async with self._joining:
                    await self._join(Brief.model_validate_json(text))
                return b""
            message = (Orders if verb == "exchange" else Piece).model_validate_json(text)
            assert isinstance(message, Orders | Piece)
            post = self._posts.get(message.run)
            if not post and verb == "get" and isinstance(message, Piece):  # For a client that was suspended.
                return Outbox(load_settings({}).cache_dir, message.run).read(message)
            if not post:
                return None
            with post.attended():
                if isinstance(message, Orders):
                    return (await post.exchange(message)).model_dump_json().encode()
                move = partial(post.inbox.put, data=data) if verb == "put" else post.outbox.read
                return await asyncio.to_thread(move, message) or b""
        except (InputError, OSError) as error:
            return str(error)

    async def _join(self, brief: Brief) -> None:
        from trialbox.engine.cluster.post import Post

        if old := self._posts.get(brief.run):
            if old.goes_on_with(brief):
                return
            await old.close()
        post = self._posts[brief.run] = Post(brief, self._worker, self._turn)

        def forget(_: object) -> None:
            if self._posts.get(brief.run) is post:
                del self._posts[brief.run]

        post.life.add_done_callback(forget)
